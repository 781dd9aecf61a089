/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/cambi/cambi.h"
#include "metrics/cambi/rate_kernel.h"

/* The levels of a pixel and of its right neighbour, row after row. The last of each repeats. */
template <bool WIDE> struct LevelReader {
    VhPlane luma;
    const uint16_t *source_y;
    int last_row, depth;
    bool undither;
    int columns[3];
    int sums[2]; /* of the previous row, along x */
};

template <bool WIDE> VH_DEVICE void read_levels(LevelReader<WIDE> &reader, int y, int (&levels)[2])
{
    const void *row = vh_row(reader.luma, reader.source_y[vh_clamp(y, 0, reader.last_row)], WIDE);
    int samples[3];
#pragma unroll
    for (int i = 0; i < 3; i++)
        samples[i] = cambi_level(vh_sample(row, reader.columns[i], WIDE), WIDE ? reader.depth : 8);
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const int sum = samples[i] + samples[i + 1];
        levels[i] = reader.undither ? (reader.sums[i] + sum) >> 2 : samples[i];
        reader.sums[i] = sum;
    }
}

/* Returns, as bits, which pixels of a column equal their right and lower neighbours. */
template <bool WIDE>
VH_DEVICE uint32_t scan_column(const CambiArgs &args, int x, int top, int (&kept)[CAMBI_MARK_ROWS])
{
    constexpr int ROWS = CAMBI_MARK_ROWS + 2 * CAMBI_FLAT_RADIUS;
    static_assert(ROWS < 32, "a bit a row");
    const CambiView &view = *args.view;
    LevelReader<WIDE> reader = {args.luma,
                                view.source_y,
                                view.height - 1,
                                args.constants->depth,
                                args.constants->undither,
                                {},
                                {}};
#pragma unroll
    for (int i = 0; i < 3; i++)
        reader.columns[i] = view.source_x[vh_clamp(x + i, 0, view.width - 1)];

    const int first = top - CAMBI_FLAT_RADIUS;
    const int lead = reader.undither;
    int levels[2];
    read_levels(reader, first + lead - 1, levels);
    read_levels(reader, first + lead, levels);
    uint32_t flat = 0;
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        const int level = levels[0];
        const bool as_right = level == levels[1];
        read_levels(reader, first + lead + i + 1, levels);
        flat |= as_right && level == levels[0] ? 1U << i : 0;
        if (i >= CAMBI_FLAT_RADIUS && i - CAMBI_FLAT_RADIUS < CAMBI_MARK_ROWS)
            kept[i - CAMBI_FLAT_RADIUS] = level;
    }
    const uint32_t inside = (1U << VH_MIN(view.height - first, ROWS)) - (1U << VH_MAX(-first, 0));
    return flat & inside * ((unsigned)x < (unsigned)view.width);
}

/* A thread takes one column. The sums of four rows share a word. */
template <bool WIDE> VH_DEVICE void mark(const CambiArgs &args)
{
    constexpr int RADIUS = CAMBI_FLAT_RADIUS;
    __shared__ uint32_t column_sums[CAMBI_MARK_ROWS / 4][CAMBI_MARK_THREADS];
    const CambiView &view = *args.view;
    const int column = (int)threadIdx.x;
    const int x = (int)blockIdx.x * CAMBI_MARK_COLUMNS + column - RADIUS;
    const int top = (int)blockIdx.y * CAMBI_MARK_ROWS;
    int levels[CAMBI_MARK_ROWS];
    const uint32_t flat = scan_column<WIDE>(args, x, top, levels);
#pragma unroll
    for (int y = 0; y < CAMBI_MARK_ROWS; y += 4) {
        uint32_t sums = 0;
#pragma unroll
        for (int i = 0; i < 4; i++)
            sums += __builtin_popcount(flat & ((2U << 2 * RADIUS) - 1) << (y + i)) << 8 * i;
        column_sums[y / 4][column] = sums;
    }
    __syncthreads();

    const int halve = args.constants->halve;
    if (column < RADIUS || column >= RADIUS + CAMBI_MARK_COLUMNS || x >= view.width || x & halve)
        return;
    const int stride = view.scales[0].stride;
    const int rows = view.height - top;
    const uint32_t most = view.most_flat_unmarked;
    uint16_t *marked = (uint16_t *)args.values + (top >> halve) * stride + (x >> halve);
#pragma unroll
    for (int y = 0; y < CAMBI_MARK_ROWS; y += 4) {
        uint32_t sums = 0;
#pragma unroll
        for (int i = -RADIUS; i <= RADIUS; i++)
            sums += column_sums[y / 4][column + i];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if (y + i >= rows || i & halve)
                continue;
            *marked = levels[y + i] | ((sums >> 8 * i & 0xff) > most ? CAMBI_MARK : 0);
            marked += stride;
        }
    }
}

VH_KERNEL(cambi_mark_8, CambiArgs, CAMBI_MARK_THREADS)
{
    mark<false>(args);
}

VH_KERNEL(cambi_mark_16, CambiArgs, CAMBI_MARK_THREADS)
{
    mark<true>(args);
}

/* A thread takes one column. */
VH_KERNEL(cambi_despeckle, CambiArgs, CAMBI_DESPECKLE_THREADS)
{
    const CambiScale scale = args.view->scales[args.pass];
    const CambiSource source = cambi_source(&args);
    const int x = (int)(blockIdx.x * CAMBI_DESPECKLE_THREADS + threadIdx.x);
    const int top = (int)blockIdx.y * CAMBI_DESPECKLE_ROWS;
    if (x >= scale.width)
        return;
    const int side = x > 0 && x < scale.width - 1 ? source.step : 0;

    uint16_t pixels[CAMBI_DESPECKLE_ROWS + 2], modes[CAMBI_DESPECKLE_ROWS + 2];
#pragma unroll
    for (int i = 0; i < CAMBI_DESPECKLE_ROWS + 2; i++) {
        const int y = vh_clamp(top + i - 1, 0, scale.height - 1);
        const uint16_t *at = source.pixels + (y * source.stride + x) * source.step;
        pixels[i] = *at;
        modes[i] = cambi_mode(at[-side] & CAMBI_LEVEL_BITS, *at & CAMBI_LEVEL_BITS,
                              at[side] & CAMBI_LEVEL_BITS);
    }
#pragma unroll
    for (int i = 0; i < CAMBI_DESPECKLE_ROWS; i++) {
        const int y = top + i;
        const uint16_t own = pixels[i + 1];
        const uint16_t mode = cambi_mode(modes[i], modes[i + 1], modes[i + 2]) | (own & CAMBI_MARK);
        if (y < scale.height)
            args.pixels[scale.start + y * scale.stride + x] =
                y == 0 || y == scale.height - 1 ? own : mode;
    }
}

VH_KERNEL(cambi_rate_33, CambiArgs, CAMBI_RATE_THREADS)
{
    rate<33>(args);
}

VH_KERNEL(cambi_rate_65, CambiArgs, CAMBI_RATE_THREADS)
{
    rate<65>(args);
}

VH_KERNEL(cambi_rate_127, CambiArgs, CAMBI_RATE_THREADS)
{
    rate<127>(args);
}

VH_KERNEL(cambi_rate_255, CambiArgs, CAMBI_RATE_THREADS)
{
    rate<CAMBI_MAX_WINDOW>(args);
}

/* cambi_cut on one digit's bins, by rows of 32 first. Leaves `copy` free for other use. */
VH_DEVICE int cut_bins(const uint32_t *bins, uint32_t (&copy)[CAMBI_BINS], uint32_t *wanted)
{
    constexpr int ROWS = CAMBI_BINS / VH_GROUP;
    __shared__ uint32_t row_sums[ROWS];
    for (unsigned bin = threadIdx.x; bin < CAMBI_BINS; bin += CAMBI_POOL_THREADS)
        copy[bin] = bins[bin];
    __syncthreads();
    if (threadIdx.x < ROWS) {
        uint32_t sum = 0;
        for (unsigned i = 0; i < VH_GROUP; i++)
            sum += copy[threadIdx.x * VH_GROUP + (threadIdx.x + i) % VH_GROUP];
        row_sums[threadIdx.x] = sum;
    }
    __syncthreads();
    const int first = cambi_cut(row_sums, ROWS, wanted) * VH_GROUP;
    const int bin = first + cambi_cut(&copy[first], VH_GROUP, wanted);
    __syncthreads();
    return bin;
}

/* Counts digit `pass` of the keys that share the earlier digits with the smallest pooled key. */
VH_KERNEL(cambi_pool, CambiArgs, CAMBI_POOL_THREADS)
{
    __shared__ uint32_t bins[CAMBI_BINS];
    const int index = scale_of_block(*args.view, &CambiScale::first_pool_block);
    const CambiScale scale = args.view->scales[index];
    CambiPool &pool = args.pools[index];
    const int digit = args.pass;
    const bool last = digit == CAMBI_DIGITS - 1;
    uint32_t wanted = scale.pooled;
    uint32_t prefix = 0;
    for (int earlier = 0; earlier < digit && (earlier == 0 || prefix); earlier++)
        prefix = prefix * CAMBI_BINS + cut_bins(pool.bins[earlier], bins, &wanted);
    if (digit > 0 && !last && !prefix)
        return; /* the cut is among the zeros */

    for (unsigned bin = threadIdx.x; bin < CAMBI_BINS; bin += CAMBI_POOL_THREADS)
        bins[bin] = 0;
    __syncthreads();
    const int first = ((int)blockIdx.x - scale.first_pool_block) * CAMBI_POOL_VALUES;
    const int count = VH_MIN(scale.stride * scale.height - first, (int)CAMBI_POOL_VALUES);
    const auto *values = (const VhVector<float, 4> *)(args.values + scale.start + first);
    uint64_t sum = 0;
#pragma unroll 2
    for (int at = (int)threadIdx.x; at < count / 4; at += CAMBI_POOL_THREADS) {
        const VhVector<float, 4> four = values[at];
#pragma unroll
        for (const float value : four.at) {
            const uint32_t key = cambi_key(value);
            if (key && cambi_prefix(key, digit) == prefix)
                vh_atomic_add(&bins[cambi_digit(key, digit)], 1U);
            if (cambi_prefix(key, digit) > prefix && last)
                sum += cambi_fixed(key);
        }
    }
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < CAMBI_BINS; bin += CAMBI_POOL_THREADS)
        if (bins[bin])
            vh_atomic_add(&pool.bins[digit][bin], bins[bin]);
    if (last)
        vh_block_add<CAMBI_POOL_THREADS>(pool.above.halves, vh_fixed_sum(sum).halves);
}

VH_KERNEL(cambi_heatmaps, CambiHeatArgs, CAMBI_POOL_THREADS)
{
    const uint32_t at = blockIdx.x * CAMBI_POOL_THREADS + threadIdx.x;
    if (at < args.count)
        args.samples[at] = cambi_heat(args.values[at], args.gain);
}
