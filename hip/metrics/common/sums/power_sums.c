/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>

#include "metrics/common/sums/power_sums_host.h"

void vh_power_setup(VhPowerState *s, int n_sums, const VhGeometry *geometry, VhNeeds *needs)
{
    s->depth = geometry->depth;
    s->n_sums = n_sums;
    s->n_samples = (double)geometry->width[0] * geometry->height[0];
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->results_size = n_sums * sizeof(uint64_t);
}

void vh_power_gpu(const void *state, const VhJob *job)
{
    const VhPowerState *s = state;
    const VhPowerSums args = {job->reference[0].plane[0], job->distorted[0].plane[0], job->results};
    const VhDim grid = {VH_DIV_UP(args.reference.height, VH_POWER_BLOCK_ROWS), 1, 1};
    vh_launch(job, s->kernel, grid, (VhDim){VH_POWER_THREADS, 1, 1}, &args, sizeof args);
}

double vh_power_mean(const VhPowerState *s, uint64_t sum, int power)
{
    return ldexp((double)sum, power * (8 - s->depth)) / s->n_samples;
}
