/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/ssim/window_kernel.h"
#include "metrics/float_ms_ssim/float_ms_ssim.h"

constexpr int PAIRS = MS_SSIM_BLOCK_COLUMNS + MS_SSIM_RADIUS;
constexpr int TILE_ROWS = 2 * (MS_SSIM_BLOCK_ROWS + MS_SSIM_RADIUS);
static_assert(PAIRS * MS_SSIM_BLOCK_ROWS == MS_SSIM_THREADS * MS_SSIM_THREAD_ROWS, "a full block");

using Tile = VhVector<float, 2>[TILE_ROWS][PAIRS];

VH_DEVICE void fill_tile(Tile &tile, const VhFloatSource &source)
{
    constexpr int ROWS_AT_ONCE = MS_SSIM_THREADS / PAIRS;
    const int pair = (int)threadIdx.x % PAIRS;
    const int left = 2 * ((int)blockIdx.x * MS_SSIM_BLOCK_COLUMNS + pair) - MS_SSIM_RADIUS;
    const int top = 2 * (int)blockIdx.y * MS_SSIM_BLOCK_ROWS - MS_SSIM_RADIUS;
    const int even = vh_reflect(left, source.plane.width);
    const int odd = vh_reflect(left + 1, source.plane.width);
#pragma unroll 5
    for (int i = 0; i < TILE_ROWS / ROWS_AT_ONCE; i++) {
        const int row = i * ROWS_AT_ONCE + (int)threadIdx.x / PAIRS;
        const int y = vh_reflect(top + row, source.plane.height);
        tile[row][pair] = {{vh_source_at(&source, even, y), vh_source_at(&source, odd, y)}};
    }
}

template <bool RINGING>
VH_DEVICE void add_products(const Tile &tile, int first, int column,
                            double (&sums)[MS_SSIM_THREAD_ROWS])
{
#pragma unroll
    for (int row = 0; row < 2 * (MS_SSIM_THREAD_ROWS - 1) + MS_SSIM_TAPS; row++) {
#pragma unroll
        for (int across = 0; across < MS_SSIM_TAPS; across++) {
            const float value = tile[2 * first + row][column + across / 2].at[across % 2];
#pragma unroll
            for (int i = 0; i < MS_SSIM_THREAD_ROWS; i++) {
                if (row < 2 * i || row >= 2 * i + MS_SSIM_TAPS)
                    continue;
                /* Where pixels are not negative, the weight's sign can go to the addition. */
                const float weight = ms_ssim_weight(row - 2 * i, across);
                sums[i] = RINGING || weight > 0 ? vh_add_product(sums[i], value, weight, RINGING)
                                                : -vh_add_product(-sums[i], value, -weight, false);
            }
        }
    }
}

/* A thread makes a few pixels of one column of side blockIdx.z, which share loads and products. */
VH_KERNEL(float_ms_ssim_halve, VhSsimArgs, MS_SSIM_THREADS)
{
    __shared__ Tile tile;
    const VhFloatSource source = vh_ssim_source(&args, args.level - 1, (int)blockIdx.z);
    if (source.sample_size == 1)
        fill_tile(tile, vh_plain_source(source, 1));
    else if (source.sample_size == 2)
        fill_tile(tile, vh_plain_source(source, 2));
    else
        fill_tile(tile, vh_plain_source(source, 4));
    __syncthreads();

    const VhSsimLevel level = args.pyramid->levels[args.level];
    const int column = (int)threadIdx.x % MS_SSIM_BLOCK_COLUMNS;
    const int first = (int)threadIdx.x / MS_SSIM_BLOCK_COLUMNS * MS_SSIM_THREAD_ROWS;
    const int x = (int)blockIdx.x * MS_SSIM_BLOCK_COLUMNS + column;
    const int y = (int)blockIdx.y * MS_SSIM_BLOCK_ROWS + first;
    if (first >= MS_SSIM_BLOCK_ROWS || x >= level.width || y >= level.height)
        return;

    double sums[MS_SSIM_THREAD_ROWS] = {};
    if (args.level == 1)
        add_products<false>(tile, first, column, sums);
    else
        add_products<true>(tile, first, column, sums);
    float *plane = vh_ssim_plane(&args, args.level, (int)blockIdx.z);
#pragma unroll
    for (int i = 0; i < MS_SSIM_THREAD_ROWS; i++)
        plane[(y + i) * vh_float_stride(level.width) + x] = (float)sums[i];
}

VH_KERNEL(float_ms_ssim_score, VhSsimArgs, VH_SSIM_THREAD_LIMIT)
{
    vh_ssim_score<true>(args);
}
