/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A block of threads takes one of XPSNR's blocks in plane blockIdx.z, and a group a row at a time. */
#include "compute/kernel.h"
#include "metrics/xpsnr/xpsnr.h"

template <typename Term>
VH_DEVICE uint64_t sum_cells(XpsnrGrid grid, bool squares, int margin, Term term)
{
    const XpsnrRange columns =
        xpsnr_cells((int)blockIdx.x, grid.block_width, grid.width, squares, margin);
    const XpsnrRange rows =
        xpsnr_cells((int)blockIdx.y, grid.block_height, grid.height, squares, margin);
    uint64_t sum = 0;
    for (int x = columns.begin + (int)vh_group_lane(); x < columns.end; x += VH_GROUP) {
#pragma unroll 4
        for (int y = rows.begin + (int)(threadIdx.x / VH_GROUP); y < rows.end;
             y += XPSNR_THREADS / VH_GROUP)
            sum += term(x, y);
    }
    return sum;
}

template <bool SQUARES, bool WIDE> VH_DEVICE void add_activity(const XpsnrArgs &args, uint64_t *sums)
{
    const uint64_t activity[2] = {
        sum_cells(args.luma, SQUARES, 1,
                  [&](int x, int y) { return xpsnr_spatial(args.reference[0], x, y, SQUARES, WIDE); }),
        sum_cells(args.luma, SQUARES, 0,
                  [&](int x, int y) { return xpsnr_temporal(&args, x, y, SQUARES, WIDE); }),
    };
    vh_block_add<XPSNR_THREADS>(sums + XPSNR_SPATIAL, activity);
}

template <bool WIDE> VH_DEVICE void add_block(const XpsnrArgs &args)
{
    uint64_t *sums = args.sums[blockIdx.y * args.blocks_across + blockIdx.x];
    const VhPlane reference = vh_plane_of(args.reference, blockIdx.z);
    const VhPlane distorted = vh_plane_of(args.distorted, blockIdx.z);
    const auto error_at = [&](int x, int y) {
        return xpsnr_squared_error(vh_row(reference, y, WIDE), vh_row(distorted, y, WIDE), x, WIDE);
    };
    const uint64_t error[1] = {blockIdx.z ? sum_cells(args.chroma, false, 0, error_at)
                                          : sum_cells(args.luma, false, 0, error_at)};
    vh_block_add<XPSNR_THREADS>(sums + blockIdx.z, error);
    if (blockIdx.z)
        return;
    if (args.squares)
        add_activity<true, WIDE>(args, sums);
    else
        add_activity<false, WIDE>(args, sums);
}

VH_KERNEL(xpsnr_8, XpsnrArgs, XPSNR_THREADS)
{
    add_block<false>(args);
}

VH_KERNEL(xpsnr_16, XpsnrArgs, XPSNR_THREADS)
{
    add_block<true>(args);
}
