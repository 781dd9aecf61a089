/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU side of row_sums.h. */
#ifndef VH_METRICS_COMMON_SUMS_ROW_SUMS_KERNEL_H
#define VH_METRICS_COMMON_SUMS_ROW_SUMS_KERNEL_H

#include "compute/kernel.h"
#include "metrics/common/sums/row_sums.h"

/*
 * The body of a kernel with blocks of VH_ROW_SUM_THREADS along x. It overwrites the sums. The
 * threads load a tile together, along its rows, while each adds up its own row of the tile before.
 */
VH_DEVICE void vh_sum_rows(const VhRowSums &rows)
{
    /* An array of VhVector would be copied through local memory. */
    using Quad = float __attribute__((vector_size(16)));
    constexpr int THREADS = VH_ROW_SUM_THREADS, TILE_WIDTH = 4 * THREADS;
    __shared__ Quad tile[THREADS][THREADS + 1]; /* the padding puts the rows in different banks */
    const int thread = (int)threadIdx.x, top = (int)blockIdx.x * THREADS;
    if (top >= rows.n_rows)
        return;

    const float *first_row = rows.terms + (ptrdiff_t)top * rows.stride;
    const int last_row = rows.n_rows - 1 - top;
    Quad loaded[THREADS];
    const auto load = [&](int left) {
        const int x = left + 4 * thread < rows.width ? left + 4 * thread : 0;
#pragma unroll
        for (int row = 0; row < THREADS; row++)
            loaded[row] = *(const Quad *)(first_row + (VH_MIN(row, last_row) * rows.stride + x));
    };

    float sum = 0;
    load(0);
    for (int left = 0; left < rows.width; left += TILE_WIDTH) {
#pragma unroll
        for (int row = 0; row < THREADS; row++)
            tile[row][thread] = loaded[row];
        load(left + TILE_WIDTH);
        __syncthreads();
        const int count = VH_MIN(rows.width - left, TILE_WIDTH);
#pragma unroll 8
        for (int q = 0; q < count / 4; q++) {
            const Quad quad = tile[thread][q];
            sum = sum + quad[0] + quad[1] + quad[2] + quad[3];
        }
        for (int x = count / 4 * 4; x < count; x++)
            sum += ((const float *)tile[thread])[x];
        __syncthreads();
    }
    if (thread <= last_row)
        rows.sums[top + thread] = sum;
}

#endif
