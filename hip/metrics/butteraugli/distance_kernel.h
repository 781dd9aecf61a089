/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* distance.h on the GPU. A block takes a tile, and a thread four neighbours in a row. */
#ifndef VH_METRICS_BUTTERAUGLI_DISTANCE_KERNEL_H
#define VH_METRICS_BUTTERAUGLI_DISTANCE_KERNEL_H

#include "metrics/butteraugli/split_kernel.h"

constexpr int BA_TILE_QUADS = BA_TILE_COLUMNS / 4;
static_assert(BA_TILE_QUADS * BA_TILE_ROWS == BA_THREADS && BA_REACH == 4, "a quad for each");

/* A tile with its border. */
struct BaPadded {
    static constexpr int QUADS = BA_TILE_QUADS + 2, ROWS = BA_TILE_ROWS + 2 * BA_REACH;
    BaQuad at[ROWS][QUADS];
};

VH_DEVICE void ba_load_tiles(const BaDistanceArgs &args, BaPadded *tiles, int left, int top)
{
    const BaSize size = args.size;
#pragma unroll
    for (int first = 0; first < BaPadded::QUADS * BaPadded::ROWS; first += BA_THREADS) {
        const int item = first + (int)threadIdx.x;
        const int quad = item % BaPadded::QUADS, row = item / BaPadded::QUADS;
        if (row >= BaPadded::ROWS)
            break;
        const int x = left - BA_REACH + 4 * quad, y = top - BA_REACH + row;
        const int n_inside = x >= 0 && y >= 0 && y < size.height ? size.width - x : 0;
        const float *from = args.gaps + (n_inside > 0 ? (ptrdiff_t)y * size.stride + x : 0);
#pragma unroll
        for (int plane = 0; plane <= BA_LINE_BANDS; plane++) {
            BaQuad values = *(const BaQuad *)(from + (ptrdiff_t)plane * size.height * size.stride);
#pragma unroll
            for (int i = 0; i < 4; i++)
                if (i >= n_inside)
                    values.at[i] = plane < BA_LINE_BANDS ? 0 : BA_NO_ACTIVITY;
            tiles[plane].at[row][quad] = values;
        }
    }
}

/* What the thread's four pixels can see of a tile, in registers. */
struct BaWindow {
    static constexpr int STRIDE = 4 + 2 * BA_REACH, CENTRE = BA_REACH * STRIDE + BA_REACH;
    float at[(2 * BA_REACH + 1) * STRIDE];
};

VH_DEVICE void ba_load_window(BaWindow &window, const BaPadded &tile)
{
    const BaQuad *first = &tile.at[threadIdx.x / BA_TILE_QUADS][threadIdx.x % BA_TILE_QUADS];
#pragma unroll
    for (int item = 0; item < 3 * (2 * BA_REACH + 1); item++) {
        const BaQuad loaded = ba_in_one_load(first[item / 3 * BaPadded::QUADS + item % 3]);
#pragma unroll
        for (int i = 0; i < 4; i++)
            window.at[4 * item + i] = loaded.at[i];
    }
}

template <bool SOLID>
VH_DEVICE void ba_add_bands(BaQuad &errors, const BaPadded *tiles, int begin, int end)
{
#pragma unroll 1
    for (int band = begin; band < end; band++) {
        BaWindow window;
        ba_load_window(window, tiles[band]);
#pragma unroll
        for (int i = 0; i < 4; i++)
            errors.at[i] = ba_add_lines(errors.at[i], SOLID, window.at + BaWindow::CENTRE + i,
                                        BaWindow::STRIDE);
    }
}

VH_DEVICE BaQuad ba_quad_distances(const BaDistanceArgs &args, const BaPadded *tiles, ptrdiff_t at)
{
    BaQuad values = *(const BaQuad *)(args.detail_error + at);
    const BaQuad low_errors = *(const BaQuad *)(args.low_error + at);
    ba_add_bands<false>(values, tiles, 0, BA_FINEST_X);
    ba_add_bands<true>(values, tiles, BA_FINEST_X, BA_LINE_BANDS);
    BaWindow activity;
    ba_load_window(activity, tiles[BA_LINE_BANDS]);
#pragma unroll
    for (int i = 0; i < 4; i++)
        values.at[i] =
            ba_distance(low_errors.at[i], values.at[i],
                        ba_masking(activity.at + BaWindow::CENTRE + i, BaWindow::STRIDE));
    return values;
}

/* All of the block must call it, with zeros for what lies outside the picture. */
VH_DEVICE void ba_add_tile(BaSums *sums, const BaQuad &distances)
{
    __shared__ uint32_t largest_of[BA_THREADS / VH_GROUP];
    uint32_t largest = 0;
#pragma unroll
    for (const float distance : distances.at)
        largest = VH_MAX(largest, vh_float_bits(distance));
#pragma unroll
    for (unsigned step = VH_GROUP / 2; step; step /= 2) {
        const uint32_t other = vh_group_read(largest, vh_group_lane() ^ step);
        largest = VH_MAX(largest, other);
    }
    if (vh_group_lane() == 0)
        largest_of[threadIdx.x / VH_GROUP] = largest;
    __syncthreads();
#pragma unroll
    for (const uint32_t other : largest_of)
        largest = VH_MAX(largest, other);
    if (threadIdx.x == 0)
        vh_atomic_max(&sums->largest, largest);
    uint64_t powers[BA_NORMS] = {};
    ba_add_powers(powers, distances.at, ba_octave(largest));
    vh_block_add<BA_THREADS>(sums->powers[ba_octave(largest)], powers);
}

VH_DEVICE void ba_measure_tile(const BaDistanceArgs &args)
{
    __shared__ BaPadded tiles[BA_LINE_BANDS + 1];
    const int left = (int)blockIdx.x * BA_TILE_COLUMNS, top = (int)blockIdx.y * BA_TILE_ROWS;
    ba_load_tiles(args, tiles, left, top);
    __syncthreads();
    const int x = left + 4 * (int)(threadIdx.x % BA_TILE_QUADS);
    const int y = top + (int)(threadIdx.x / BA_TILE_QUADS);
    BaQuad distances = {};
    if (x < args.size.width && y < args.size.height) {
        const ptrdiff_t at = (ptrdiff_t)y * args.size.stride + x;
        distances = ba_quad_distances(args, tiles, at);
        if (!args.sums) {
            *(BaQuad *)(args.halved + at) = distances;
        } else if (args.halved) {
            const float *halved = args.halved + (ptrdiff_t)(y / 2) * args.halved_stride + x / 2;
#pragma unroll
            for (int i = 0; i < 4; i++)
                distances.at[i] = ba_blend_sizes(distances.at[i], halved[i / 2]);
        }
        if (args.least) {
            const BaQuad least = *(const BaQuad *)(args.least + at);
#pragma unroll
            for (int i = 0; i < 4; i++)
                distances.at[i] = VH_MAX(distances.at[i], least.at[i]);
        }
#pragma unroll
        for (int i = 1; i < 4; i++)
            distances.at[i] = x + i < args.size.width ? distances.at[i] : 0;
        if (args.terms)
            *(BaQuad *)(args.terms + at) = distances;
    }
    if (args.sums)
        ba_add_tile(args.sums, distances);
}

#endif
