/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_PSNR_STATE_H
#define VH_METRICS_PSNR_STATE_H

#include "metrics/metric.h"
#include "metrics/psnr/psnr.h"

typedef struct PsnrState {
    bool enable_chroma, enable_mse, enable_apsnr, reduced_hbd_peak;
    double min_sse;

    bool wide;
    int n_planes;
    uint64_t peak_squared;
    uint64_t samples[3];
    double ceiling[3];
} PsnrState;

static inline PsnrArgs psnr_args(const VhJob *job)
{
    PsnrArgs args = {.squared_error = job->results, .terms = job->terms};
    for (int p = 0; p < 3; p++) {
        args.reference[p] = job->reference[0].plane[p];
        args.distorted[p] = job->distorted[0].plane[p];
    }
    return args;
}

VH_CPU_DECLARE(VhRun, vh_psnr_cpu);

#endif
