/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * CAMBI on the CPU: rating and pooling. A tile keeps, for each level and column, the count in the
 * window around that column, and moves it down row by row. Marked pixels come in runs of one level,
 * so both the counting and the rating go run by run.
 */
#include <string.h>

#include "metrics/cambi/state.h"

enum {
    SPAN = CAMBI_TILE_COLUMNS + CAMBI_MAX_WINDOW + CAMBI_LANES,
    RATE_LANES = 8,
    POOL_VALUES = 1 << 16,
    CACHE_LINE_PIXELS = 32,
    SKIPPED = 0,
    ROW_END = 0xffff,
};

/* One scale. Its values are listed in no order, and most zeros are left out. */
typedef struct Work {
    CambiArgs args;
    CambiScale scale;
    float *placed; /* zeros that also get each value at its pixel's place; or NULL */
    uint32_t n_values;
    int digit;
    uint32_t prefix;
} Work;

typedef struct Tile {
    const CambiConstants *constants;
    const uint16_t *pixels; /* of its first column */
    int stride, height;
    int columns, radius;
    int from, to; /* the columns that its windows cover */
    uint16_t darkest, n_levels;
    uint16_t (*counts)[CAMBI_TILE_STRIDE]; /* by marked pixel less `darkest` */
} Tile;

typedef uint16_t Lanes __attribute__((ext_vector_type(CAMBI_LANES)));

/* Of a row that went through end_row. */
VH_INLINE int run_end(const uint16_t *row, int x)
{
    typedef bool Bits __attribute__((ext_vector_type(CAMBI_LANES)));
    const uint16_t same = row[x];
    for (x++;; x += CAMBI_LANES) {
        Lanes next;
        memcpy(&next, &row[x], sizeof next);
        const Bits differs = __builtin_convertvector(next != same, Bits);
        const uint16_t bits = __builtin_bit_cast(uint16_t, differs);
        if (bits)
            return x + __builtin_ctz(bits);
    }
}

static void end_row(uint16_t *row, int length)
{
    for (int i = 0; i < CAMBI_LANES; i++)
        row[length + i] = ROW_END;
}

/* Adds to each column's count, or takes from it, the part of a run that its window covers. */
VH_INLINE void count_run(const Tile *tile, uint16_t *counts, int start, int end, int sign)
{
    typedef int16_t Signed __attribute__((ext_vector_type(CAMBI_LANES)));
    const Signed lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const int radius = tile->radius;
    const int last = VH_MIN(end + radius, tile->columns);
    /* Aligned steps let a load take its data from the previous run's store. */
    for (int x = VH_MAX(start - radius, 0) & -CAMBI_LANES; x < last; x += CAMBI_LANES) {
        const Signed left = __builtin_elementwise_max(lanes + (int16_t)(x - radius), (Signed)start);
        const Signed right =
            __builtin_elementwise_min(lanes + (int16_t)(x + radius + 1), (Signed)end);
        const Lanes covered = (Lanes)__builtin_elementwise_max(right - left, (Signed)0);
        Lanes *sums = (Lanes *)&counts[x];
        *sums = sign > 0 ? *sums + covered : *sums - covered;
    }
}

VH_INLINE void count_row(const Tile *tile, uint16_t *row, int sign)
{
    const int length = tile->to - tile->from;
    end_row(row, length);
    for (int x = 0, end; x < length; x = end) {
        end = run_end(row, x);
        if (row[x] != SKIPPED)
            count_run(tile, tile->counts[row[x] - tile->darkest], tile->from + x, tile->from + end,
                      sign);
    }
}

/* Row y enters the window, and row `gone` leaves it unless it is negative. */
static void slide(const Tile *tile, int y, int gone)
{
    static const uint16_t nothing[SPAN];
    const uint16_t *first = tile->pixels + tile->from;
    const uint16_t *in = y < tile->height ? first + (ptrdiff_t)y * tile->stride : nothing;
    const uint16_t *out = gone >= 0 ? first + (ptrdiff_t)gone * tile->stride : nothing;
    /* A tile's rows are too short for the processor to see the next ones coming. */
    for (int x = 0; y + 2 < tile->height && x < tile->to - tile->from; x += CACHE_LINE_PIXELS)
        __builtin_prefetch(&in[2 * tile->stride + x]);
    uint16_t entering[SPAN];
    uint16_t leaving[SPAN];
    for (int x = 0; x < tile->to - tile->from; x++) {
        const bool changes = in[x] != out[x];
        const bool enters = changes & ((uint16_t)(in[x] - tile->darkest) < tile->n_levels);
        const bool leaves = changes & ((uint16_t)(out[x] - tile->darkest) < tile->n_levels);
        entering[x] = enters ? in[x] : SKIPPED;
        leaving[x] = leaves ? out[x] : SKIPPED;
    }
    count_row(tile, entering, 1);
    count_row(tile, leaving, -1);
}

/* Rates RATE_LANES columns as if they all had one level. Returns false if all values are 0. */
VH_INLINE bool rate_lanes(const CambiConstants *constants, const uint16_t *own, uint32_t visible,
                          float *restrict values)
{
    float best[RATE_LANES] = {0};
    bool any = false;
    for (; visible; visible &= visible - 1) {
        const ptrdiff_t contrast = __builtin_ctz(visible) + 1;
        const uint16_t *darker = own - contrast * CAMBI_TILE_STRIDE;
        const uint16_t *brighter = own + contrast * CAMBI_TILE_STRIDE;
        uint64_t words[4];
        memcpy(words, darker, sizeof words / 2);
        memcpy(words + 2, brighter, sizeof words / 2);
        if (!(words[0] | words[1] | words[2] | words[3]))
            continue;
        any = true;
#pragma clang loop vectorize_width(RATE_LANES) unroll(disable)
        for (int i = 0; i < RATE_LANES; i++) {
            const float value =
                cambi_value(constants->reciprocals, constants->weights[contrast - 1], own[i],
                            darker[i], brighter[i]);
            best[i] = VH_MAX(value, best[i]);
        }
    }
    memcpy(values, best, sizeof best);
    return any;
}

/* Returns how many values it wrote. `placed` is NULL, or the row's part of Work.placed. */
static int rate_row(const Tile *tile, int y, float *values, float *placed)
{
    const CambiConstants *constants = tile->constants;
    const uint16_t *pixels = tile->pixels + (ptrdiff_t)y * tile->stride;
    const uint16_t lowest = CAMBI_MARK + constants->lowest;
    const uint16_t range = constants->highest - constants->lowest;
    uint16_t row[SPAN];
    for (int x = 0; x < tile->columns; x++)
        row[x] = (uint16_t)(pixels[x] - lowest) <= range ? pixels[x] : SKIPPED;
    end_row(row, tile->columns);

    int count = 0;
    for (int start = 0, end; start < tile->columns; start = end) {
        end = run_end(row, start);
        if (row[start] == SKIPPED)
            continue;
        const uint16_t *own = tile->counts[row[start] - tile->darkest];
        const uint32_t visible = constants->visible[row[start] - CAMBI_MARK];
        for (int x = start; x < end; x += RATE_LANES) {
            if (!rate_lanes(constants, &own[x], visible, &values[count]))
                continue;
            const int n_rated = VH_MIN(end - x, RATE_LANES);
            if (placed)
                memcpy(&placed[x], &values[count], n_rated * sizeof *values);
            count += n_rated;
        }
    }
    return count;
}

static void rate_tile(void *context, int index, void *local)
{
    Work *work = context;
    const CambiScale *scale = &work->scale;
    const CambiConstants *constants = work->args.constants;
    const int across = VH_DIV_UP(scale->width, CAMBI_TILE_COLUMNS);
    const int left = index % across * CAMBI_TILE_COLUMNS;
    const int top = index / across * CAMBI_TILE_ROWS;
    const int radius = work->args.view->window / 2;
    const Tile tile = {
        .constants = constants,
        .pixels = work->args.pixels + scale->start + left,
        .stride = scale->stride,
        .height = scale->height,
        .columns = VH_MIN(CAMBI_TILE_COLUMNS, scale->width - left),
        .radius = radius,
        .from = -VH_MIN(radius, left),
        .to = VH_MIN(CAMBI_TILE_COLUMNS + radius, scale->width - left),
        .darkest = CAMBI_MARK + constants->lowest - constants->reach,
        .n_levels = cambi_counted_levels(constants),
        .counts = local,
    };
    for (int level = 0; level < tile.n_levels; level++)
        memset(tile.counts[level], 0, (tile.columns + CAMBI_LANES) * sizeof(uint16_t));

    for (int y = VH_MAX(top - radius, 0); y < top + radius; y++)
        slide(&tile, y, -1);
    for (int y = top; y < VH_MIN(top + CAMBI_TILE_ROWS, scale->height); y++) {
        slide(&tile, y + radius, y > top ? y - radius - 1 : -1);
        float values[CAMBI_TILE_STRIDE];
        const size_t first = scale->start + (size_t)y * scale->stride + left;
        const int count = rate_row(&tile, y, values, work->placed ? work->placed + first : NULL);
        if (count) {
            const uint32_t at = __atomic_fetch_add(&work->n_values, count, __ATOMIC_RELAXED);
            memcpy(&work->args.values[at], values, count * sizeof *values);
        }
    }
}

static void add_values_above(CambiPool *pool, const float *values, int count, uint32_t prefix)
{
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        const uint32_t key = cambi_key(values[i]);
        sum += cambi_prefix(key, CAMBI_DIGITS - 1) > prefix ? cambi_fixed(key) : 0;
    }
    vh_fixed_sum_add(&pool->above, sum);
}

static void pool_values(void *context, int index, void *local)
{
    (void)local;
    const Work *work = context;
    CambiPool *pool = &work->args.pools[work->args.pass];
    const float *values = work->args.values + (ptrdiff_t)index * POOL_VALUES;
    const int count = VH_MIN(POOL_VALUES, (int)work->n_values - index * POOL_VALUES);
    const int digit = work->digit;
    if (digit == CAMBI_DIGITS - 1)
        add_values_above(pool, values, count, work->prefix);
    if (digit > 0 && !work->prefix)
        return;

    uint32_t bins[CAMBI_BINS] = {0};
    for (int i = 0; i < count; i++) {
        const uint32_t key = cambi_key(values[i]);
        if (cambi_prefix(key, digit) == work->prefix)
            bins[cambi_digit(key, digit)]++;
    }
    for (int bin = 0; bin < CAMBI_BINS; bin++)
        if (bins[bin])
            __atomic_fetch_add(&pool->bins[digit][bin], bins[bin], __ATOMIC_RELAXED);
}

static void rate_and_pool(const VhJob *job, const CambiArgs *args, float *placed)
{
    Work work = {.args = *args, .scale = args->view->scales[args->pass]};
    work.placed = placed;
    const int across = VH_DIV_UP(work.scale.width, CAMBI_TILE_COLUMNS);
    vh_parallel_for(job, across * VH_DIV_UP(work.scale.height, CAMBI_TILE_ROWS), rate_tile, &work);

    /* Empty bins cut nothing off, which is right when every listed value is pooled. */
    const int first = work.n_values <= work.scale.pooled ? CAMBI_DIGITS - 1 : 0;
    for (work.digit = first; work.n_values && work.digit < CAMBI_DIGITS; work.digit++) {
        uint32_t wanted = work.scale.pooled;
        work.prefix = cambi_cut_prefix(&args->pools[args->pass], work.digit, &wanted);
        vh_parallel_for(job, VH_DIV_UP((int)work.n_values, POOL_VALUES), pool_values, &work);
    }
}

/* Zeros for the distorted picture's values, or NULL if nothing needs them in their places. */
static float *clear_places(const CambiState *s, const VhJob *job)
{
    if (!job->terms && !s->heatmaps_path)
        return NULL;
    float *placed = job->terms ? job->terms : (float *)((char *)job->scratch + s->placed_at);
    return memset(placed, 0, s->constants->views[0].scales[CAMBI_SCALES].start * sizeof *placed);
}

static void make_heatmaps(CambiHeatArgs args)
{
    for (uint32_t at = 0; at < args.count; at++)
        args.samples[at] = cambi_heat(args.values[at], args.gain);
}

void VH_CPU_NAME(vh_cambi_cpu)(const void *state, const VhJob *job)
{
    const CambiState *s = state;
    float *placed = clear_places(s, job);
    for (int view = 0; view < s->n_views; view++) {
        CambiArgs args = cambi_args(s, job, view);
        for (args.pass = 0; args.pass < CAMBI_SCALES; args.pass++) {
            const int bands = VH_DIV_UP(args.view->scales[args.pass].height, CAMBI_BAND_ROWS);
            if (args.pass == 0)
                vh_parallel_for(job, bands, VH_CPU_NAME(vh_cambi_mark_band), &args);
            vh_parallel_for(job, bands, VH_CPU_NAME(vh_cambi_despeckle_band), &args);
            rate_and_pool(job, &args, view ? NULL : placed);
        }
    }
    if (s->heatmaps_path)
        make_heatmaps(cambi_heat_args(s, job, placed));
}
