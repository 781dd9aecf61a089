/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/float_column_kernel.h"
#include "metrics/common/sums/row_sums_kernel.h"
#include "metrics/float_ansnr/float_ansnr.h"

VH_KERNEL(energies, AnsnrArgs, ANSNR_THREADS)
{
    constexpr int TILE_ROWS = ANSNR_BLOCK_ROWS + 2 * ANSNR_RADIUS;
    __shared__ float tiles[2][TILE_ROWS * ANSNR_THREADS];
    const VhTermBand band = args.band;
    const int thread = (int)threadIdx.x, x = (int)blockIdx.x * ANSNR_BLOCK_WIDTH + thread;
    const int top = band.top + (int)blockIdx.y * ANSNR_BLOCK_ROWS;

    const int column = vh_mirror_then_reflect(x - ANSNR_RADIUS, band.width);
    const VhFloatColumn reference = vh_float_column(args.reference, column);
    const VhFloatColumn distorted = vh_float_column(args.distorted, column);
#pragma unroll
    for (int row = 0; row < TILE_ROWS; row++) {
        const int y = vh_mirror_then_reflect(top - ANSNR_RADIUS + row, args.reference.plane.height);
        tiles[0][row * ANSNR_THREADS + thread] = vh_column_at(reference, y);
        tiles[1][row * ANSNR_THREADS + thread] = vh_column_at(distorted, y);
    }
    __syncthreads();
    if (thread >= ANSNR_BLOCK_WIDTH || x >= band.width)
        return;

    /* All are worked out before any is stored, so that they share loads and the windows' rows. */
    VhTermPair terms[ANSNR_BLOCK_ROWS];
#pragma unroll
    for (int row = 0; row < ANSNR_BLOCK_ROWS; row++) {
        const int centre = (row + ANSNR_RADIUS) * ANSNR_THREADS + thread + ANSNR_RADIUS;
        terms[row] = ansnr_terms(&tiles[0][centre], &tiles[1][centre], ANSNR_THREADS);
    }
#pragma unroll
    for (int row = 0; row < ANSNR_BLOCK_ROWS; row++) {
        if (top + row < band.bottom) {
            vh_term_row(band, top + row, 0)[x] = terms[row].first;
            vh_term_row(band, top + row, 1)[x] = terms[row].second;
        }
    }
}

VH_KERNEL(sum_rows, VhRowSums, VH_ROW_SUM_THREADS)
{
    vh_sum_rows(args);
}
