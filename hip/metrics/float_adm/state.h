/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_FLOAT_ADM_STATE_H
#define VH_METRICS_FLOAT_ADM_STATE_H

#include "metrics/common/adm/setup.h"
#include "metrics/float_adm/float_adm.h"

typedef struct FloatAdmState {
    AdmOptions options;
    bool adm_adm3_apply_hm;
    int adm_bypass_cm, adm_skip_aim_scale;
    double adm_p_norm;
    double given_weights[2][ADM_SCALES]; /* straight bands, then the diagonal; negative for none */

    AdmPyramid pyramid;
    int depth;
    float weights[ADM_SCALES][ADM_BANDS];
    size_t terms_offset[ADM_SCALES]; /* in a GPU's scratch */
    uint16_t estimates[FLOAT_ADM_ESTIMATES];
} FloatAdmState;

/* 8192 / x, by the 12 leading bits of the fraction of an x from 1 to 2. */
void vh_float_adm_estimates(uint16_t estimates[FLOAT_ADM_ESTIMATES]);

static inline FloatAdmArgs float_adm_args(const FloatAdmState *s, const VhJob *job, int scale)
{
    const float *weights = s->weights[scale];
    const double gain = s->options.adm_enhn_gain_limit;
    return (FloatAdmArgs){
        .step = vh_adm_step(&s->pyramid, job, scale),
        .form = vh_float_form(s->depth, VH_CENTRED),
        .weights = {weights[0], weights[1], weights[2]},
        .gain = {gain, (float)gain, (float)gain == gain},
        .estimates = job->constants,
        .masking = !s->adm_bypass_cm,
        .power = (float)s->adm_p_norm,
        .rows.sums = (float *)job->results + (size_t)s->pyramid.first_row[scale] * ADM_SUMS,
    };
}

/* A CPU task's lines fit in this. */
enum { FLOAT_ADM_LOCAL_SIZE = 128 << 10 };

VH_CPU_DECLARE(VhRun, vh_float_adm_cpu);

#endif
