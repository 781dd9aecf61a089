/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * XPSNR: what the CPU loops and the kernel share. Each block of the picture gets its squared
 * errors, and the activity of the reference's luma in space and in time. Activity is measured on
 * cells, which are single samples, or squares of four in a large picture.
 */
#ifndef VH_METRICS_XPSNR_H
#define VH_METRICS_XPSNR_H

#include "compute/portable.h"

enum { XPSNR_THREADS = 256, XPSNR_GROUPS = 8, XPSNR_GROUP_ROWS = 8 };
enum { XPSNR_SPATIAL = 3, XPSNR_TEMPORAL, XPSNR_SUMS }; /* after each plane's squared error */

typedef struct XpsnrGrid {
    int width, height; /* odd chroma sizes round up */
    int block_width, block_height;
} XpsnrGrid;

typedef struct XpsnrArgs {
    VhPlane reference[3], distorted[3];
    XpsnrGrid luma, chroma;
    int n_planes, blocks_across;
    int groups_a_block; /* on the GPU */
    bool squares;
    /*
     * A cell's change is its value less these multiples of its values one and two frames ago. A
     * frame that is not needed, or lies before the first, has 0 and any samples.
     */
    const void *earlier[2];
    int earlier_weights[2];
    uint64_t (*sums)[XPSNR_SUMS]; /* by block */
} XpsnrArgs;

typedef struct XpsnrRange {
    int begin, end;
} XpsnrRange;

/* A block's cells along one side, without those within `margin` cells of the picture's edges. */
VH_INLINE XpsnrRange xpsnr_cells(int block, int block_size, int size, bool squares, int margin)
{
    const int count = block_size >> squares, end = (size >> squares) - margin;
    const XpsnrRange range = {VH_MAX(block * count, margin), VH_MIN((block + 1) * count, end)};
    return range;
}

VH_INLINE uint32_t xpsnr_squared_error(const void *reference, const void *distorted, int x,
                                       bool wide)
{
    const uint32_t error =
        (uint32_t)(vh_sample(reference, x, wide) - vh_sample(distorted, x, wide));
    return error * error;
}

typedef struct XpsnrPair {
    int left, right;
} XpsnrPair;

/* Samples 2 * at and the next, in one load. */
VH_INLINE XpsnrPair xpsnr_pair(const void *samples, ptrdiff_t at, bool wide)
{
    typedef uint16_t __attribute__((may_alias)) Bytes;
    typedef uint32_t __attribute__((may_alias)) Halves;
    const uint32_t both = wide ? ((const Halves *)samples)[at] : ((const Bytes *)samples)[at];
    const XpsnrPair pair = {(int)(both & (wide ? 0xffff : 0xff)), (int)(both >> (wide ? 16 : 8))};
    return pair;
}

/* The sums of a square's two columns in the rows that are `out` above its top and below its bottom.
 */
VH_INLINE XpsnrPair xpsnr_ring(const void *top, ptrdiff_t stride, ptrdiff_t x, int out, bool wide)
{
    const XpsnrPair above = xpsnr_pair(top, x - out * (stride / 2), wide);
    const XpsnrPair below = xpsnr_pair(top, x + (out + 1) * (stride / 2), wide);
    const XpsnrPair sums = {above.left + below.left, above.right + below.right};
    return sums;
}

VH_INLINE int xpsnr_square_contrast(const void *top, ptrdiff_t stride, int x, bool wide)
{
    /* By a sample's distance from the square: down, then across. */
    const int weights[3][3] = {{12, -3, -1}, {-3, -2, -1}, {-1, -1, 0}};
    int sum = 0;
#pragma unroll
    for (int out = 0; out < 3; out++) {
        const XpsnrPair before = xpsnr_ring(top, stride, (ptrdiff_t)x - 1, out, wide);
        const XpsnrPair own = xpsnr_ring(top, stride, x, out, wide);
        const XpsnrPair after = xpsnr_ring(top, stride, (ptrdiff_t)x + 1, out, wide);
        sum += weights[out][0] * (own.left + own.right) +
               weights[out][1] * (before.right + after.left) +
               weights[out][2] * (before.left + after.right);
    }
    return sum;
}

VH_INLINE int xpsnr_sample_contrast(const void *row, ptrdiff_t stride, ptrdiff_t x, bool wide)
{
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 9; i++)
        sum +=
            (i == 4 ? 12 : -1 - i % 2) * vh_sample(row, x + (i / 3 - 1) * stride + i % 3 - 1, wide);
    return sum;
}

/* How far cell (x, y), which is not at an edge, stands out from those around it. */
VH_INLINE uint32_t xpsnr_spatial(VhPlane luma, int x, int y, bool squares, bool wide)
{
    const void *row = vh_row(luma, y << squares, wide);
    return __builtin_abs(squares ? xpsnr_square_contrast(row, luma.stride, x, wide)
                                 : xpsnr_sample_contrast(row, luma.stride, x, wide));
}

VH_INLINE int xpsnr_cell(const void *samples, int stride, int x, int y, bool squares, bool wide)
{
    const VhPlane plane = {samples, 0, 0, stride};
    const void *row = vh_row(plane, y << squares, wide);
    if (!squares)
        return vh_sample(row, x, wide);
    const XpsnrPair columns = xpsnr_ring(row, stride, x, 0, wide);
    return columns.left + columns.right;
}

VH_INLINE uint32_t xpsnr_temporal(const XpsnrArgs *args, int x, int y, bool squares, bool wide)
{
    const int stride = args->reference[0].stride;
    int change = xpsnr_cell(args->reference[0].data, stride, x, y, squares, wide);
#pragma unroll
    for (int age = 0; age < 2; age++)
        change -= args->earlier_weights[age] *
                  xpsnr_cell(args->earlier[age], stride, x, y, squares, wide);
    return __builtin_abs(change);
}

#endif
