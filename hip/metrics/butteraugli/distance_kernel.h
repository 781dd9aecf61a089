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

/*
 * So that two blocks fit in 64 KB, the planes from BA_FINEST_X on wait in registers, and then take
 * the place of those before.
 */
constexpr int BA_EARLY_TILES = BA_FINEST_X, BA_LATE_TILES = BA_LINE_BANDS + 1 - BA_EARLY_TILES;
using BaTiles = BaPadded[VH_MAX(BA_EARLY_TILES, BA_LATE_TILES)];

constexpr int BA_TILE_ITEMS = BaPadded::QUADS * BaPadded::ROWS;
using BaLate = BaQuad[VH_DIV_UP(BA_TILE_ITEMS, BA_THREADS)][BA_LATE_TILES];

/* Calls visit(round, item) for each of the thread's quads in a tile. */
template <typename Visit> VH_DEVICE void ba_for_own_quads(Visit visit)
{
    const int thread = vh_own_thread<BA_THREADS>();
#pragma unroll
    for (int first = 0; first < BA_TILE_ITEMS; first += BA_THREADS)
        if (first + BA_THREADS <= BA_TILE_ITEMS || first + thread < BA_TILE_ITEMS)
            visit(first / BA_THREADS, first + thread);
}

VH_DEVICE void ba_load_tiles(const BaDistanceArgs &args, BaTiles &tiles, BaLate &late, int left,
                             int top)
{
    const BaSize size = args.size;
    ba_for_own_quads([&](int round, int item) __attribute__((always_inline)) {
        const int quad = item % BaPadded::QUADS, row = item / BaPadded::QUADS;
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
            if (plane < BA_EARLY_TILES)
                ((BaQuad *)tiles[plane].at)[item] = values;
            else
                late[round][plane - BA_EARLY_TILES] = values;
        }
    });
}

VH_DEVICE void ba_store_late_tiles(BaTiles &tiles, const BaLate &late)
{
    ba_for_own_quads([&](int round, int item) __attribute__((always_inline)) {
#pragma unroll
        for (int i = 0; i < BA_LATE_TILES; i++)
            ((BaQuad *)tiles[i].at)[item] = late[round][i];
    });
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

template <bool SOLID> VH_DEVICE void ba_add_bands(BaQuad &errors, const BaTiles &tiles, int n_bands)
{
#pragma unroll 1
    for (int band = 0; band < n_bands; band++) {
        BaWindow window;
        ba_load_window(window, tiles[band]);
#pragma unroll
        for (int i = 0; i < 4; i++)
            errors.at[i] = ba_add_lines(errors.at[i], SOLID, window.at + BaWindow::CENTRE + i,
                                        BaWindow::STRIDE);
    }
}

/* `values` has the errors of the early bands, and `tiles` has the late ones. */
VH_DEVICE BaQuad ba_quad_distances(const BaDistanceArgs &args, const BaTiles &tiles, ptrdiff_t at,
                                   BaQuad values)
{
    const BaQuad low_errors = *(const BaQuad *)(args.low_error + at);
    ba_add_bands<true>(values, tiles, BA_LATE_TILES - 1);
    BaWindow activity;
    ba_load_window(activity, tiles[BA_LATE_TILES - 1]);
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

/* Of the thread's quad. */
struct BaPlace {
    int x, y;
    ptrdiff_t at;
    bool inside;
};

VH_DEVICE BaPlace ba_place(BaSize size, int left, int top)
{
    const unsigned thread = vh_own_thread<BA_THREADS>();
    const int x = left + 4 * (int)(thread % BA_TILE_QUADS), y = top + (int)(thread / BA_TILE_QUADS);
    return {x, y, (ptrdiff_t)y * size.stride + x, x < size.width && y < size.height};
}

VH_DEVICE void ba_measure_tile(const BaDistanceArgs &args)
{
    __shared__ BaTiles tiles;
    const int left = (int)blockIdx.x * BA_TILE_COLUMNS, top = (int)blockIdx.y * BA_TILE_ROWS;
    BaLate late = {};
    ba_load_tiles(args, tiles, late, left, top);
    __syncthreads();
    BaQuad distances = {};
    if (const BaPlace early = ba_place(args.size, left, top); early.inside) {
        distances = *(const BaQuad *)(args.detail_error + early.at);
        ba_add_bands<false>(distances, tiles, BA_EARLY_TILES);
    }
    __syncthreads();
    ba_store_late_tiles(tiles, late);
    __syncthreads();
    const auto [x, y, at, inside] = ba_place(args.size, left, top);
    if (inside) {
        distances = ba_quad_distances(args, tiles, at, distances);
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
