/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A task takes a tile of one scale, and makes its part of the next. Everything is filtered as
 * 16-bit values, products as two of them, because one instruction weighs and adds two neighbours.
 * That instruction is signed, so stored values have their top bit flipped. A filtered word then has
 * its top bit flipped too, since the weights add up to 2^16.
 */
#include "metrics/vif/lanes.h"
#include "metrics/vif/state.h"

enum { TILE_COLUMNS = 256, TILE_ROWS = 32, BORDER = VIF_MAX_RADIUS, PITCH = TILE_COLUMNS + 32 };
enum { TILE_PAIRS = TILE_ROWS / 2 + BORDER };
static const uint32_t FLIP_HALVES = 0x80008000;
static const uint32_t FLIP_WORD = 0x80000000;

typedef uint16_t Line[PITCH];

/* One row, filtered vertically. The products are reference^2, distorted^2 and their mix. */
typedef struct Row {
    Line means[2], products_high[3], products_low[3];
} Row;

/* A row's pixels that are not flat, and some that are, zeroed so that they add nothing. */
typedef struct Textured {
    int reference[TILE_COLUMNS], distorted[TILE_COLUMNS], shared[TILE_COLUMNS];
} Textured;

typedef struct Buffers {
    Line samples[2][TILE_ROWS + 2 * BORDER];
    Row rows[TILE_ROWS];
    Line next[2][TILE_ROWS / 2];
    Textured textured;
} Buffers;
_Static_assert(sizeof(Buffers) <= VIF_LOCAL_SIZE, "a thread's buffer must hold them");

typedef struct Tile {
    const VifArgs *args;
    Buffers *buffers;
    int left, top, columns, rows;
} Tile;

/* The rows beyond a tile that its filter reads, in whole pairs. */
VH_INLINE int margin(int scale)
{
    return VH_MAX(vif_radius(scale), 2);
}

/* For output 0 or 1 of a pair. `pairs` is that pair, and its neighbours lie `step` bytes apart. */
VH_INLINE Words weigh(int scale, const void *pairs, ptrdiff_t step, int output, uint32_t start)
{
    Words sum = (Words){0} + start;
#pragma unroll
    for (int k = -BORDER / 2; k <= BORDER / 2; k++) {
        const uint32_t first = vif_weight(scale, 2 * k - output);
        const uint32_t second = vif_weight(scale, 2 * k + 1 - output);
        if (first || second)
            sum += weigh_halves(load_words((const char *)pairs + k * step), first, second);
    }
    return sum;
}

VH_INLINE Words weigh_along(int scale, const Line line, int x, int output, uint32_t start)
{
    return weigh(scale, line + BORDER + x, sizeof(uint32_t), output, start);
}

VH_INLINE void load_line(const Tile *tile, VhPlane plane, int y, uint16_t *restrict line, bool wide)
{
    const void *row = vh_row(plane, vh_mirror(y, plane.height), wide);
    const int shift = wide ? 16 - tile->args->depth : 8;
    const int first = tile->left - BORDER;
    const int end = VH_MIN(PITCH, plane.width - first);
    /* A fixed count keeps the loop simple. It reads no further than a plane's slack allows. */
    for (int i = 0; i < end; i += HALF_LANES)
        for (int lane = 0; lane < HALF_LANES; lane++)
            line[i + lane] = (uint16_t)(vh_sample(row, first + i + lane, wide) << shift);
    for (int i = 0; i < -first; i++)
        line[i] = line[2 * BORDER - i];
    for (int i = end; i < VH_MIN(PITCH, end + BORDER); i++)
        line[i] = (uint16_t)(vh_sample(row, vh_mirror(first + i, plane.width), wide) << shift);
}

/* Vertical neighbours of one vector of columns, paired in words: even columns, then odd ones. */
typedef struct Pairs {
    Words at[TILE_PAIRS][2];
} Pairs;

VH_INLINE void set_pair(Pairs *pairs, int pair, Halves upper, Halves lower)
{
    const Words a = (Words)upper ^ FLIP_HALVES;
    const Words b = (Words)lower ^ FLIP_HALVES;
    pairs->at[pair][0] = join_low_halves(a, b);
    pairs->at[pair][1] = join_high_halves(a, b);
}

VH_INLINE Words weigh_down(int scale, const Pairs *pairs, int y, int output, int parity,
                           uint32_t start)
{
    return weigh(scale, &pairs->at[(BORDER + y) / 2][parity], sizeof pairs->at[0], output, start);
}

VH_INLINE void store_mean(int scale, const Pairs *pairs, int y, int output, uint16_t *to)
{
    store_words(to, join_high_halves(weigh_down(scale, pairs, y, output, 0, VIF_HALF),
                                     weigh_down(scale, pairs, y, output, 1, VIF_HALF)));
}

VH_INLINE Halves samples_at(const Tile *tile, int plane, int line, int x)
{
    return (Halves)load_words(&tile->buffers->samples[plane][line][x]);
}

VH_INLINE void filter_samples_down(int scale, const Tile *tile, int plane, int x)
{
    Pairs pairs;
    for (int i = BORDER - margin(scale); i < BORDER + tile->rows + margin(scale); i += 2)
        set_pair(&pairs, i / 2, samples_at(tile, plane, i, x), samples_at(tile, plane, i + 1, x));
    for (int y = 0; y < tile->rows; y += 2) {
        if (scale + 1 < VIF_SCALES)
            store_mean(scale + 1, &pairs, y, 0, &tile->buffers->next[plane][y / 2][x]);
        if (!tile->args->sums)
            continue;
        store_mean(scale, &pairs, y, 0, &tile->buffers->rows[y].means[plane][x]);
        store_mean(scale, &pairs, y, 1, &tile->buffers->rows[y + 1].means[plane][x]);
    }
}

/* The low halves of 8-bit samples' products are 0. */
VH_INLINE void filter_product_down(int scale, bool wide, const Tile *tile, int product, int x)
{
    Pairs high;
    Pairs low;
    for (int i = BORDER - margin(scale); i < BORDER + tile->rows + margin(scale); i += 2) {
        const Halves upper_a = samples_at(tile, product == 1, i, x);
        const Halves upper_b = samples_at(tile, product != 0, i, x);
        const Halves lower_a = samples_at(tile, product == 1, i + 1, x);
        const Halves lower_b = samples_at(tile, product != 0, i + 1, x);
        set_pair(&high, i / 2, multiply_high(upper_a, upper_b), multiply_high(lower_a, lower_b));
        if (wide)
            set_pair(&low, i / 2, upper_a * upper_b, lower_a * lower_b);
    }
    for (int y = 0; y < tile->rows; y += 2) {
        Words sums[2][2];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const int parity = i / 2;
            const int output = i % 2;
            sums[output][parity] = weigh_down(scale, &high, y, output, parity, 0);
            if (wide)
                sums[output][parity] +=
                    weigh_down(scale, &low, y, output, parity, FLIP_WORD + VIF_HALF) >> 16;
        }
        for (int output = 0; output < 2; output++) {
            Row *row = &tile->buffers->rows[y + output];
            const Words *sum = sums[output];
            store_words(&row->products_high[product][x], join_high_halves(sum[0], sum[1]));
            store_words(&row->products_low[product][x],
                        join_low_halves(sum[0], sum[1]) ^ FLIP_HALVES);
        }
    }
}

/* Scratch rows are padded to whole vectors. */
VH_INLINE void store_next_scale(int scale, const Tile *tile, int plane)
{
    typedef uint16_t Narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
    const VifArgs *args = tile->args;
    uint16_t *next = plane ? args->next_distorted : args->next_reference;
    for (int y = 0; y < tile->rows / 2; y++) {
        uint16_t *to = next + (ptrdiff_t)(tile->top / 2 + y) * args->next_stride + tile->left / 2;
        for (int x = 0; x + 1 < tile->columns; x += HALF_LANES) {
            const Words sum =
                weigh_along(scale + 1, tile->buffers->next[plane][y], x, 0, FLIP_WORD + VIF_HALF);
            const Narrow samples = __builtin_convertvector(sum >> 16, Narrow);
            __builtin_memcpy(to + x / 2, &samples, sizeof samples);
        }
    }
}

/* vif_covariance for the even or the odd pixels of a vector. */
VH_INLINE Ints covariance(int scale, const Row *row, int product, int x, int parity, Words a,
                          Words b)
{
    const Words filtered =
        weigh_along(scale, row->products_high[product], x, parity, FLIP_WORD) +
        (weigh_along(scale, row->products_low[product], x, parity, FLIP_WORD + VIF_HALF) >> 16);
    const Longs even = ((Longs)a & UINT32_MAX) * ((Longs)b & UINT32_MAX) + (1U << 31);
    const Longs odd = ((Longs)a >> 32) * ((Longs)b >> 32) + (1U << 31);
    return (Ints)(filtered - (Words)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX)));
}

/* By lane, with the variances' sum in two halves so that a tile cannot overflow it. */
typedef struct FlatSums {
    Ints count, variance_low, variance_high;
} FlatSums;

/* Returns how many pixels it left in the textured list. */
VH_INLINE int filter_along(int scale, const Tile *tile, const Row *row, FlatSums *flat)
{
    Textured *textured = &tile->buffers->textured;
    const int columns = tile->columns;
    Ints lane_x = {0};
    for (int lane = 0; lane < WORD_LANES; lane++)
        lane_x[lane] = 2 * lane;
    int count = 0;
    for (int x = 0; x < columns; x += HALF_LANES) {
#pragma unroll
        for (int parity = 0; parity < 2; parity++) {
            const Words a = weigh_along(scale, row->means[0], x, parity, FLIP_WORD);
            const Words b = weigh_along(scale, row->means[1], x, parity, FLIP_WORD);
            const Ints reference = covariance(scale, row, 0, x, parity, a, a);
            const Ints distorted =
                __builtin_elementwise_max(covariance(scale, row, 1, x, parity, b, b), (Ints){0});
            const Ints is_inside = lane_x < columns - x - parity;
            const Ints is_flat = is_inside & (reference < VIF_NOISE);
            const Ints is_textured = is_inside ^ is_flat;
            flat->count -= is_flat;
            flat->variance_low += distorted & is_flat & 0xffff;
            flat->variance_high += (distorted & is_flat) >> 16;
            if (!__builtin_reduce_or(is_textured))
                continue;
            const Ints shared = covariance(scale, row, 2, x, parity, a, b);
            store_words(textured->reference + count, (Words)(reference & is_textured));
            store_words(textured->distorted + count, (Words)(distorted & is_textured));
            store_words(textured->shared + count,
                        (Words)(shared & is_textured & (shared > 0) & (distorted > 0)));
            count += WORD_LANES;
        }
    }
    return count;
}

/* The sum of vif_log over a row's keys. */
static int64_t sum_logs(const int16_t *table, const int *keys, int count)
{
    Ints sum = {0};
    for (int i = 0; i < count; i += WORD_LANES) {
        const Ints key = (Ints)load_words(keys + i);
        sum += VIF_LOG_OF_KEY(key, look_up(table, VIF_LOG_ENTRY(key)));
    }
    return __builtin_reduce_add(sum);
}

static void add_textured(const VifArgs *args, const Textured *pixels, int count, uint64_t *sums)
{
    int offered[TILE_COLUMNS];
    int received[TILE_COLUMNS];
    int noise[TILE_COLUMNS];
    const double gain_limit = args->gain_limit;
#pragma clang loop vectorize_width(WORD_LANES) interleave_count(1)
    for (int i = 0; i < count; i++) {
        const VifVariances v = {pixels->reference[i], pixels->distorted[i], pixels->shared[i]};
        const VifSplit split = vif_split(v, gain_limit);
        offered[i] = vif_log_key(v.reference + VIF_NOISE);
        received[i] = vif_log_key(split.signal + split.residual + VIF_NOISE);
        noise[i] = vif_log_key(split.residual + VIF_NOISE);
    }
    const int16_t *table = args->log_table;
    sums[VIF_OFFERED] += sum_logs(table, offered, count) - (int64_t)count * VIF_LOG_NOISE;
    sums[VIF_KEPT] += sum_logs(table, received, count) - sum_logs(table, noise, count);
}

VH_INLINE void add_rows(int scale, const Tile *tile)
{
    uint64_t sums[VIF_SUMS] = {0};
    FlatSums flat = {0};
    for (int y = 0; y < tile->rows; y++) {
        const int count = filter_along(scale, tile, &tile->buffers->rows[y], &flat);
        add_textured(tile->args, &tile->buffers->textured, count, sums);
    }
    sums[VIF_FLAT_COUNT] = __builtin_reduce_add(flat.count);
    sums[VIF_FLAT_VARIANCE] = ((uint64_t)__builtin_reduce_add(flat.variance_high) << 16) +
                              __builtin_reduce_add(flat.variance_low);
    for (int i = 0; i < VIF_SUMS; i++)
        __atomic_fetch_add(&tile->args->sums[i], sums[i], __ATOMIC_RELAXED);
}

/* Of every second one of the next `count` pixels. */
static void store_losses(const VifArgs *args, const Ints variances[3], float *terms, int count)
{
    for (ptrdiff_t lane = 0; lane < VH_MIN(WORD_LANES, VH_DIV_UP(count, 2)); lane++)
        terms[2 * lane] = vif_loss(
            args, (VifVariances){variances[0][lane], variances[1][lane], variances[2][lane]});
}

VH_INLINE void store_terms(int scale, const Tile *tile, int y)
{
    const VifArgs *args = tile->args;
    const Row *row = &tile->buffers->rows[y];
    float *terms = args->terms + tile->left +
                   (ptrdiff_t)(tile->top + y) * vif_terms_stride(args->reference.width);
    for (int x = 0; x < tile->columns; x += HALF_LANES) {
#pragma unroll
        for (int parity = 0; parity < 2; parity++) {
            const Words a = weigh_along(scale, row->means[0], x, parity, FLIP_WORD);
            const Words b = weigh_along(scale, row->means[1], x, parity, FLIP_WORD);
            const Ints variances[3] = {covariance(scale, row, 0, x, parity, a, a),
                                       covariance(scale, row, 1, x, parity, b, b),
                                       covariance(scale, row, 2, x, parity, a, b)};
            store_losses(args, variances, terms + x + parity, tile->columns - x - parity);
        }
    }
}

VH_INLINE void run_tile(int scale, bool wide, const VifArgs *args, int index, Buffers *buffers)
{
    const int across = VH_DIV_UP(args->reference.width, TILE_COLUMNS);
    Tile tile = {args, buffers, .left = index % across * TILE_COLUMNS,
                 .top = index / across * TILE_ROWS};
    tile.columns = VH_MIN(TILE_COLUMNS, args->reference.width - tile.left);
    tile.rows = VH_MIN(TILE_ROWS, args->reference.height - tile.top);

    for (int y = -margin(scale); y < VH_ALIGN_UP(tile.rows, 2) + margin(scale); y++) {
        load_line(&tile, args->reference, tile.top + y, buffers->samples[0][BORDER + y], wide);
        load_line(&tile, args->distorted, tile.top + y, buffers->samples[1][BORDER + y], wide);
    }
    for (int x = 0; x < tile.columns + 2 * BORDER; x += HALF_LANES) {
        for (int plane = 0; plane < 2; plane++)
            filter_samples_down(scale, &tile, plane, x);
        for (int product = 0; args->sums && product < 3; product++)
            filter_product_down(scale, wide, &tile, product, x);
    }
    for (int plane = 0; scale + 1 < VIF_SCALES && plane < 2; plane++)
        store_next_scale(scale, &tile, plane);
    if (args->sums)
        add_rows(scale, &tile);
    for (int y = 0; args->terms && y < tile.rows; y++)
        store_terms(scale, &tile, y);
}

#define TILE_TASK(name, scale, wide)                                                               \
    static void name(void *args, int index, void *local)                                           \
    {                                                                                              \
        run_tile(scale, wide, args, index, local);                                                 \
    }

TILE_TASK(scale_0_narrow, 0, false)
TILE_TASK(scale_0, 0, true)
TILE_TASK(scale_1, 1, true)
TILE_TASK(scale_2, 2, true)
TILE_TASK(scale_3, 3, true)

void VH_CPU_NAME(vh_vif_cpu)(const void *state, const VhJob *job)
{
    static VhTask *const tasks[VIF_SCALES] = {scale_0, scale_1, scale_2, scale_3};
    for (int scale = 0; scale < VIF_SCALES; scale++) {
        VifArgs args = vh_vif_args(state, job, scale);
        const int tiles = VH_DIV_UP(args.reference.width, TILE_COLUMNS) *
                          VH_DIV_UP(args.reference.height, TILE_ROWS);
        vh_parallel_for(job, tiles, args.depth == 8 ? scale_0_narrow : tasks[scale], &args);
    }
}
