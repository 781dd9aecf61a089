/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* XPSNR: from the blocks' sums to their weights, on the host for the score, and anywhere for the
 * map. */
#ifndef VH_METRICS_XPSNR_WEIGHTS_H
#define VH_METRICS_XPSNR_WEIGHTS_H

#include "metrics/xpsnr/xpsnr.h"

typedef struct XpsnrBlocks {
    XpsnrGrid luma;
    int across, down, depth;
    bool weighs, smooths, squares;
} XpsnrBlocks;

/* In samples along one side: all of a block's, and the first and the end of those off the edges. */
typedef struct XpsnrExtent {
    int length, begin, end;
} XpsnrExtent;

VH_INLINE XpsnrExtent xpsnr_extent(const XpsnrBlocks *blocks, int block, int n_blocks, int size)
{
    const int side = blocks->luma.block_width, length = VH_MIN(size - block * side, side);
    const int margin = 1 << blocks->squares;
    const XpsnrExtent extent = {length, block ? 0 : margin,
                                block + 1 < n_blocks ? length : length - margin};
    return extent;
}

/* What a block's squared errors count for: the busier the block, the less. */
VH_INLINE double xpsnr_block_weight(const XpsnrBlocks *blocks, int block, const uint64_t *sums)
{
    const XpsnrExtent x =
        xpsnr_extent(blocks, block % blocks->across, blocks->across, blocks->luma.width);
    const XpsnrExtent y =
        xpsnr_extent(blocks, block / blocks->across, blocks->down, blocks->luma.height);
    if (!blocks->weighs || x.end <= x.begin || y.end <= y.begin)
        return 1;
    /* FFmpeg drops the spatial activity of such a narrow block. */
    const double spatial = blocks->squares && x.end <= 12 ? 0 : (double)sums[XPSNR_SPATIAL];
    const double activity = spatial / ((double)(x.end - x.begin) * (y.end - y.begin)) +
                            2 * (double)sums[XPSNR_TEMPORAL] / ((double)x.length * y.length);
    return 1 / VH_MAX(activity, 1 << (blocks->depth - 6));
}

/* In reading order, lowers each weight to the highest of those beside it and above it. */
VH_INLINE void xpsnr_smooth_weights(double *weights, int across, int count)
{
    for (int block = 0; block < count; block++) {
        const int column = block % across;
        const bool is_last = block + 1 == count;
        if (is_last && block <= across)
            break;
        double highest = column + 1 < across ? weights[block + 1] : 0;
        if (block && (column || across == 1))
            highest = VH_MAX(highest, weights[block - 1]);
        if (block >= across)
            highest = VH_MAX(highest, weights[block - across]);
        weights[block] = VH_MIN(weights[block], highest);
    }
}

/* A GPU thread stores the terms of so many rows, which lie in one block. */
enum { XPSNR_MAP_ROWS = 4 };

typedef struct XpsnrMapArgs {
    VhPlane reference, distorted;
    XpsnrBlocks blocks;
    const uint64_t (*sums)[XPSNR_SUMS];
    double *weights;
    float *terms;
} XpsnrMapArgs;

/* A luma sample's squared error, times its block's weight. */
VH_INLINE void xpsnr_store_term(const XpsnrMapArgs *args, int x, int y, float weight)
{
    const bool wide = args->blocks.depth > 8;
    const uint32_t error = xpsnr_squared_error(vh_row(args->reference, y, wide),
                                               vh_row(args->distorted, y, wide), x, wide);
    args->terms[(ptrdiff_t)y * args->reference.width + x] = weight * (float)error;
}

#endif
