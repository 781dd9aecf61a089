/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block's rows are dealt in turn to args.groups_a_block groups of threads. */
#include "compute/kernel.h"
#include "metrics/xpsnr/weights.h"

struct Share {
    int column, row; /* of the block */
    int turn, turns;
};

template <typename Term>
VH_DEVICE void add_cells(uint64_t *total, Share share, XpsnrGrid grid, bool squares, int margin,
                         Term term)
{
    const XpsnrRange columns =
        xpsnr_cells(share.column, grid.block_width, grid.width, squares, margin);
    const XpsnrRange rows = xpsnr_cells(share.row, grid.block_height, grid.height, squares, margin);
    uint64_t sum = 0;
    for (int x = columns.begin + (int)vh_group_lane(); x < columns.end; x += VH_GROUP) {
#pragma unroll 4
        for (int y = rows.begin + share.turn; y < rows.end; y += share.turns)
            sum += term(x, y);
    }
    sum = vh_group_sum(sum);
    if (vh_group_lane() == 0)
        vh_atomic_add(total, sum);
}

template <bool SQUARES, bool WIDE>
VH_DEVICE void add_activity(const XpsnrArgs &args, Share share, uint64_t *sums)
{
    add_cells(sums + XPSNR_SPATIAL, share, args.luma, SQUARES, 1,
              [&](int x, int y) { return xpsnr_spatial(args.reference[0], x, y, SQUARES, WIDE); });
    add_cells(sums + XPSNR_TEMPORAL, share, args.luma, SQUARES, 0,
              [&](int x, int y) { return xpsnr_temporal(&args, x, y, SQUARES, WIDE); });
}

template <bool WIDE> VH_DEVICE void add_share(const XpsnrArgs &args)
{
    static_assert(XPSNR_GROUPS * VH_GROUP == XPSNR_THREADS, "whole groups");
    const int group = (int)(blockIdx.x * XPSNR_GROUPS + threadIdx.x / VH_GROUP);
    const Share share = {group / args.groups_a_block, (int)blockIdx.y, group % args.groups_a_block,
                         args.groups_a_block};
    if (share.column >= args.blocks_across)
        return;
    uint64_t *sums = args.sums[share.row * args.blocks_across + share.column];
#pragma unroll
    for (int p = 0; p < 3; p++) {
        const VhPlane reference = args.reference[p], distorted = args.distorted[p];
        if (p < args.n_planes)
            add_cells(sums + p, share, p ? args.chroma : args.luma, false, 0, [&](int x, int y) {
                return xpsnr_squared_error(vh_row(reference, y, WIDE), vh_row(distorted, y, WIDE),
                                           x, WIDE);
            });
    }
    if (args.squares)
        add_activity<true, WIDE>(args, share, sums);
    else
        add_activity<false, WIDE>(args, share, sums);
}

VH_KERNEL(xpsnr_8, XpsnrArgs, XPSNR_THREADS)
{
    add_share<false>(args);
}

VH_KERNEL(xpsnr_16, XpsnrArgs, XPSNR_THREADS)
{
    add_share<true>(args);
}

/* The other kernels make the map. */

VH_KERNEL(xpsnr_weigh, XpsnrMapArgs, XPSNR_THREADS)
{
    const int count = args.blocks.across * args.blocks.down;
    for (int block = (int)threadIdx.x; block < count; block += XPSNR_THREADS)
        args.weights[block] = xpsnr_block_weight(&args.blocks, block, args.sums[block]);
}

/* Each weight depends on those before it, but only small pictures are smoothed. */
VH_KERNEL(xpsnr_smooth, XpsnrMapArgs, VH_GROUP)
{
    xpsnr_smooth_weights(args.weights, args.blocks.across, args.blocks.across * args.blocks.down);
}

VH_KERNEL(xpsnr_map, XpsnrMapArgs, XPSNR_THREADS)
{
    const XpsnrGrid luma = args.blocks.luma;
    const int x = (int)(blockIdx.x * XPSNR_THREADS + threadIdx.x);
    const int top = (int)blockIdx.y * XPSNR_MAP_ROWS;
    if (x >= luma.width)
        return;
    const int block = top / luma.block_height * args.blocks.across + x / luma.block_width;
    const float weight = (float)args.weights[block];
    for (int y = top; y < VH_MIN(top + XPSNR_MAP_ROWS, luma.height); y++)
        xpsnr_store_term(&args, x, y, weight);
}
