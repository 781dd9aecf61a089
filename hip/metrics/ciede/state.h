/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_CIEDE_STATE_H
#define VH_METRICS_CIEDE_STATE_H

#include "metrics/ciede/ciede.h"
#include "metrics/metric.h"

typedef struct CiedeState {
    CiedeFormat format;
    double pixels;
} CiedeState;

static inline CiedeArgs ciede_args(const CiedeState *state, const VhJob *job)
{
    CiedeArgs args = {
        .format = state->format, .tables = job->constants, .difference = job->results};
    for (int p = 0; p < 3; p++) {
        args.reference[p] = job->reference[0].plane[p];
        args.distorted[p] = job->distorted[0].plane[p];
    }
    return args;
}

VH_CPU_DECLARE(VhRun, vh_ciede_cpu);

#endif
