/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task takes a tile of one scale, adds its pixels to the sums, and makes its part of the next. */
#include "metrics/vif/filter_down.h"
#include "metrics/vif/state.h"
#include "metrics/vif/textured.h"

enum { TILE_VECTORS = TILE_COLUMNS / WORD_LANES };

/* One row, filtered both ways. Vectors of even pixels and of odd ones take turns. */
typedef struct Moments {
    Words means[2][TILE_VECTORS];
    Ints variances[3][TILE_VECTORS];
} Moments;

typedef struct Buffers {
    Strip strip;
    Filtered filtered;
    Moments moments;
    Textured textured;
} Buffers;
_Static_assert(sizeof(Buffers) <= VIF_LOCAL_SIZE, "a thread's buffer must hold them");

/* Scratch rows are padded to whole vectors. */
VH_INLINE void store_next_scale(int scale, const Tile *tile, const Filtered *filtered, int plane)
{
    typedef uint16_t Narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
    const VifArgs *args = tile->args;
    uint16_t *next = plane ? args->next_distorted : args->next_reference;
    for (int y = 0; y < tile->rows / 2; y++) {
        uint16_t *to = next + (ptrdiff_t)(tile->top / 2 + y) * args->next_stride + tile->left / 2;
        for (int x = 0; x + 1 < tile->columns; x += HALF_LANES) {
            const Words sum =
                weigh_along(scale + 1, filtered->next[plane][y], x, 0, FLIP_WORD + VIF_HALF);
            const Narrow samples = __builtin_convertvector(sum >> 16, Narrow);
            __builtin_memcpy(to + x / 2, &samples, sizeof samples);
        }
    }
}

/* vif_covariance for the even or the odd pixels of a vector. */
VH_INLINE Ints covariance(int scale, const Row *row, int product, ptrdiff_t x, int parity, Words a,
                          Words b)
{
    const Words flipped =
        weigh_along(scale, row->products_high[product], x, parity, 0) +
        (weigh_along(scale, row->products_low[product], x, parity, FLIP_WORD + VIF_HALF) >> 16);
    const uint64_t start = (uint64_t)FLIP_WORD << 32 | 1U << 31;
    const Longs even = multiply_words(a, b, 0) + start, odd = multiply_words(a, b, 1) + start;
    return (Ints)(flipped - blend_words(even >> 32, odd));
}

VH_INLINE ptrdiff_t first_column(ptrdiff_t vector)
{
    return (vector & ~1) * WORD_LANES + (vector & 1);
}

/* One plane's means and variances. The latter are 0 beyond the tile's columns. */
VH_INLINE void find_variances(int scale, const Row *row, int plane, int columns, Moments *moments)
{
    Words *means = moments->means[plane];
    Ints *variances = moments->variances[plane];
    ptrdiff_t vector = 0;
    for (ptrdiff_t x = 0; x < columns; x += HALF_LANES) {
#pragma unroll
        for (int parity = 0; parity < 2; parity++, vector++) {
            const Words mean = weigh_along(scale, row->means[plane], x, parity, FLIP_WORD);
            means[vector] = mean;
            variances[vector] = covariance(scale, row, plane, x, parity, mean, mean);
        }
    }
    for (ptrdiff_t last = vector - 2; last < vector; last++)
        variances[last] &= 2 * lane_numbers() < columns - (int)first_column(last);
}

/* Only textured pixels need the shared variance, so it is found for a list of vectors. */
VH_INLINE void find_shared(int scale, const Row *row, const uint8_t *vectors, int count,
                           Moments *moments)
{
    for (int i = 0; i < count; i++) {
        const ptrdiff_t at = vectors[i];
        moments->variances[2][at] = covariance(scale, row, 2, first_column(at), 0,
                                               moments->means[0][at], moments->means[1][at]);
    }
}

/* By lane. The flat pixels' variances overflow, and the sum of their high halves says how often. */
typedef struct LaneSums {
    Words flat_variance, flat_variance_high;
    Ints textured;
} LaneSums;

/* Lists the vectors that have textured pixels too, and returns their number. */
VH_INLINE int add_flat(const Moments *moments, int n_vectors, LaneSums *sums, uint8_t *vectors)
{
    int count = 0;
#pragma unroll 2
    for (ptrdiff_t at = 0; at < n_vectors; at++) {
        const Ints is_textured = moments->variances[0][at] >= VIF_NOISE;
        const Words variance = (Words)(at_least_zero(moments->variances[1][at]) & ~is_textured);
        sums->flat_variance += variance;
        sums->flat_variance_high += variance >> 16;
        vectors[count] = (uint8_t)at;
        count += any_lane(is_textured);
    }
    return count;
}

VH_INLINE ptrdiff_t list_row(const Moments *moments, const uint8_t *vectors, int n_vectors,
                             LaneSums *sums, Textured *list, ptrdiff_t length)
{
    for (int i = 0; i < n_vectors; i++) {
        const ptrdiff_t at = vectors[i];
        const Ints reference = moments->variances[0][at];
        const Ints distorted = at_least_zero(moments->variances[1][at]);
        const Ints shared = at_least_zero(moments->variances[2][at]) & (distorted > 0);
        const Ints is_textured = reference >= VIF_NOISE;
        sums->textured -= is_textured;
        length = list_textured(list, length, is_textured, reference, distorted, shared);
    }
    return length;
}

static void store_terms(const Tile *tile, int y, const Moments *moments)
{
    const VifArgs *args = tile->args;
    const Ints(*variances)[TILE_VECTORS] = moments->variances;
    float *terms = args->terms + tile->left +
                   (ptrdiff_t)(tile->top + y) * vif_terms_stride(args->reference.width);
    for (int x = 0; x < tile->columns; x++) {
        const int at = x / HALF_LANES * 2 + x % 2, lane = x % HALF_LANES / 2;
        const int reference = variances[0][at][lane];
        const int shared = reference < VIF_NOISE ? 0 : variances[2][at][lane];
        terms[x] = vif_loss(args, (VifVariances){reference, variances[1][at][lane], shared});
    }
}

VH_INLINE void add_rows(int scale, const Tile *tile, Buffers *buffers)
{
    _Static_assert(TEXTURED_ROOM >= 2 * TILE_COLUMNS, "a row must fit behind a short list");
    Moments *moments = &buffers->moments;
    Textured *textured = &buffers->textured;
    const int n_vectors = 2 * VH_DIV_UP(tile->columns, HALF_LANES);
    uint64_t sums[VIF_SUMS + 1] = {0};
    LaneSums lanes = {0};
    ptrdiff_t length = 0;
    prepare_textured(textured);
    for (int y = 0; y < tile->rows; y++) {
        const Row *row = &buffers->filtered.rows[y];
        for (int plane = 0; plane < 2; plane++)
            find_variances(scale, row, plane, tile->columns, moments);
        uint8_t vectors[TILE_VECTORS];
        const int count = add_flat(moments, n_vectors, &lanes, vectors);
        find_shared(scale, row, vectors, count, moments);
        if (tile->args->terms)
            store_terms(tile, y, moments);
        length = list_row(moments, vectors, count, &lanes, textured, length);
        if (length < TILE_COLUMNS && y + 1 < tile->rows)
            continue;
        add_textured(tile->args, textured, length, sums);
        length = 0;
    }
    const uint64_t high = (uint64_t)__builtin_reduce_add(lanes.flat_variance_high) << 16;
    sums[VIF_FLAT_VARIANCE] = high + (uint32_t)(__builtin_reduce_add(lanes.flat_variance) - high);
    sums[VIF_FLAT_COUNT] = tile->rows * tile->columns - __builtin_reduce_add(lanes.textured);
    for (int i = 0; i < VIF_SUMS; i++)
        __atomic_fetch_add(&tile->args->sums[i], sums[i], __ATOMIC_RELAXED);
    sums[VIF_KEPT] = sums[VIF_SUMS];
    for (int i = 0; tile->args->sums_without_gain && i < VIF_SUMS; i++)
        __atomic_fetch_add(&tile->args->sums_without_gain[i], sums[i], __ATOMIC_RELAXED);
}

VH_INLINE void run_tile(int scale, bool wide, const VifArgs *args, int index, Buffers *buffers)
{
    const int across = VH_DIV_UP(args->reference.width, TILE_COLUMNS);
    Tile tile = {args, .left = index % across * TILE_COLUMNS, .top = index / across * TILE_ROWS};
    tile.columns = VH_MIN(TILE_COLUMNS, args->reference.width - tile.left);
    tile.rows = VH_MIN(TILE_ROWS, args->reference.height - tile.top);
    filter_down(scale, wide, &tile, &buffers->strip, &buffers->filtered);
    for (int plane = 0; scale + 1 < VIF_SCALES && plane < 2; plane++)
        store_next_scale(scale, &tile, &buffers->filtered, plane);
    if (args->sums)
        add_rows(scale, &tile, buffers);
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
