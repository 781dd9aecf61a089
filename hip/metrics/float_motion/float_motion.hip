/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/sums/row_sums_kernel.h"
#include "metrics/float_motion/float_motion.h"

constexpr int RADIUS = FLOAT_MOTION_RADIUS, TAPS = FLOAT_MOTION_TAPS, ROWS = FLOAT_MOTION_TILE_ROWS;

using Tile = float[ROWS][FLOAT_MOTION_THREADS];

VH_DEVICE void blur_column(const VhFloatSource &source, const float *taps, int x, int top,
                           Tile &tile)
{
    const int column = vh_mirror(x, source.plane.width);
    float samples[ROWS + 2 * RADIUS];
#pragma unroll
    for (int i = 0; i < ROWS + 2 * RADIUS; i++)
        samples[i] =
            vh_source_at(&source, column, vh_mirror(top - RADIUS + i, source.plane.height));
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        tile[i][threadIdx.x] = vh_filter_at(samples + i, 1, taps, TAPS);
}

/* A thread takes one column of a tile. */
VH_DEVICE void write_terms(const FloatMotionArgs &args, int sample_size)
{
    __shared__ Tile tiles[2];
    const VhPlane plane = args.frames[0].plane;
    const int x = (int)(blockIdx.x * FLOAT_MOTION_TILE_COLUMNS + threadIdx.x);
    const int top = (int)blockIdx.y * ROWS;
#pragma unroll
    for (int frame = 0; frame < 2; frame++)
        blur_column(vh_plain_source(args.frames[frame], sample_size), args.taps, x - RADIUS, top,
                    tiles[frame]);
    __syncthreads();
    if (threadIdx.x >= FLOAT_MOTION_TILE_COLUMNS || x >= plane.width)
        return;
#pragma unroll 4
    for (int i = 0; i < VH_MIN(ROWS, plane.height - top); i++) {
        const int at = (top + i) * vh_float_stride(plane.width) + x;
        const float earlier = vh_filter_at(&tiles[0][i][threadIdx.x], 1, args.taps, TAPS);
        const float current = vh_filter_at(&tiles[1][i][threadIdx.x], 1, args.taps, TAPS);
        args.terms[at] = float_motion_term(earlier, current);
        if (args.blurred[0]) {
            args.blurred[0][at] = earlier;
            args.blurred[1][at] = current;
        }
    }
}

VH_KERNEL(float_motion_8, FloatMotionArgs, FLOAT_MOTION_THREADS)
{
    write_terms(args, 1);
}

VH_KERNEL(float_motion_16, FloatMotionArgs, FLOAT_MOTION_THREADS)
{
    write_terms(args, 2);
}

VH_KERNEL(float_motion_half, FloatMotionArgs, FLOAT_MOTION_THREADS)
{
    const int x = (int)(blockIdx.x * FLOAT_MOTION_THREADS + threadIdx.x);
    const int y = (int)blockIdx.y;
    if (x < args.half.width)
        args.terms[y * vh_float_stride(args.half.width) + x] = float_motion_half_term(&args, x, y);
}

VH_KERNEL(float_motion_rows, VhRowSums, VH_ROW_SUM_THREADS)
{
    vh_sum_rows(args);
}
