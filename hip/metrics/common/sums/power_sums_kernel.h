/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU side of power_sums.h. */
#ifndef VH_METRICS_COMMON_SUMS_POWER_SUMS_KERNEL_H
#define VH_METRICS_COMMON_SUMS_POWER_SUMS_KERNEL_H

#include "compute/kernel.h"
#include "metrics/common/sums/power_sums.h"

/* A group takes one row. */
template <typename Sample, int SUMS> VH_DEVICE void vh_add_powers(const VhPowerSums &args)
{
    constexpr int RUN = 16 / sizeof(Sample);
    constexpr bool wide = sizeof(Sample) > 1;
    using Run = VhVector<Sample, RUN>;
    const int y = (int)(blockIdx.x * VH_POWER_BLOCK_ROWS + threadIdx.x / VH_GROUP);
    const int n_samples = y < args.reference.height ? args.reference.width : 0;
    uint64_t sums[SUMS] = {};
    for (int run = (int)vh_group_lane(); run * RUN < n_samples; run += VH_GROUP) {
        const Run reference = ((const Run *)vh_row(args.reference, y, wide))[run];
        const Run distorted = ((const Run *)vh_row(args.distorted, y, wide))[run];
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            const int inside = run * RUN + i < n_samples ? ~0 : 0;
#pragma unroll
            for (int s = 0; s < SUMS; s++)
                sums[s] += vh_power_term(reference.at[i] & inside, distorted.at[i] & inside, s,
                                         SUMS, wide);
        }
    }
    vh_block_add<VH_POWER_THREADS>(args.sums, sums);
}

#endif
