/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_ADM_STATE_H
#define VH_METRICS_ADM_STATE_H

#include "metrics/adm/adm.h"
#include "metrics/common/adm/setup.h"

typedef struct AdmState {
    AdmOptions options;
    bool adm_skip_aim;

    AdmPyramid pyramid;
    AdmSource first_source;
    float weights[ADM_SCALES][ADM_BANDS];
    AdmFormat formats[ADM_SCALES];
    AdmGain gain;
    size_t layers[ADM_SCALES]; /* the offset of each scale's in the map */
} AdmState;

static inline AdmSource adm_source(const AdmState *s, int scale)
{
    return scale > 1 ? ADM_FROM_COARSE : (scale ? ADM_FROM_FINE : s->first_source);
}

static inline AdmArgs adm_args(const AdmState *s, const VhJob *job, int scale)
{
    const size_t first_sum = (size_t)s->pyramid.first_row[scale] * ADM_SUMS;
    return (AdmArgs){
        .step = vh_adm_step(&s->pyramid, job, scale),
        .format = s->formats[scale],
        .gain = s->gain,
        .n_parts = s->adm_skip_aim ? 1 : ADM_PARTS,
        .sums = (uint64_t *)job->results + first_sum,
        .fused_sums = job->fused_results ? (uint64_t *)job->fused_results + first_sum : NULL,
        .terms = job->terms ? job->terms + s->layers[scale] : NULL,
    };
}

/* Those of the fused instance alone. */
static inline AdmArgs adm_fused_args(AdmArgs args)
{
    args.sums = args.fused_sums;
    args.gain = adm_gain(1);
    args.fused_sums = NULL;
    args.terms = NULL;
    return args;
}

/* A CPU task's lines fit in this. */
enum { ADM_LOCAL_SIZE = 144 << 10 };

VH_CPU_DECLARE(VhRun, vh_adm_cpu);

#endif
