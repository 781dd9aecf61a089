/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of a VhMetric that is built on power_sums.h. */
#ifndef VH_METRICS_COMMON_SUMS_POWER_SUMS_HOST_H
#define VH_METRICS_COMMON_SUMS_POWER_SUMS_HOST_H

#include "metrics/common/sums/power_sums.h"
#include "metrics/metric.h"

typedef struct VhPowerState {
    int depth, n_sums;
    double n_samples;
    const char *kernel; /* the metric sets this */
} VhPowerState;

void vh_power_setup(VhPowerState *s, int n_sums, const VhGeometry *geometry, VhNeeds *needs);

VH_CPU_DECLARE(VhRun, vh_power_cpu);
VhRun vh_power_gpu;

/* The mean of a sum of first or second powers, on the 8-bit scale. */
double vh_power_mean(const VhPowerState *s, uint64_t sum, int power);

#endif
