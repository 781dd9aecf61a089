/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU side of row_sums.h. */
#ifndef VH_METRICS_COMMON_ROW_SUMS_KERNEL_H
#define VH_METRICS_COMMON_ROW_SUMS_KERNEL_H

#include "metrics/common/row_sums.h"
#include "runtime/kernel.h"

/* One thread's serial sum. There are few such threads, so each keeps many loads in flight. */
VH_DEVICE float vh_sum_row(const float *terms, int width)
{
    using Quad = VhVector<float, 4>;
    constexpr int QUADS = 16, RUN = 4 * QUADS;
    const int n_runs = width / RUN;
    const Quad *quads = (const Quad *)terms;
    float sum = 0;
    if (n_runs) {
        Quad run[QUADS];
#pragma unroll
        for (int q = 0; q < QUADS; q++)
            run[q] = quads[q];
#pragma unroll 1
        for (int i = 1; i <= n_runs; i++) {
            const Quad *next = quads + (ptrdiff_t)VH_MIN(i, n_runs - 1) * QUADS;
#pragma unroll
            for (int q = 0; q < QUADS; q++) {
                const Quad quad = run[q];
                run[q] = next[q];
                sum = sum + quad.at[0] + quad.at[1] + quad.at[2] + quad.at[3];
            }
        }
    }
#pragma unroll 8
    for (int x = n_runs * RUN; x < width; x++)
        sum += terms[x];
    return sum;
}

/* The body of a kernel with blocks of VH_ROW_SUM_THREADS along x. It overwrites the sums. */
VH_DEVICE void vh_sum_rows(const VhRowSums &rows)
{
    const int y = (int)(blockIdx.x * VH_ROW_SUM_THREADS + threadIdx.x);
    if (y < rows.n_rows)
        rows.sums[y] = vh_sum_row(rows.terms + (ptrdiff_t)y * rows.stride, rows.width);
}

#endif
