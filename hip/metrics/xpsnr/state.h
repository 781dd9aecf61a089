/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_XPSNR_STATE_H
#define VH_METRICS_XPSNR_STATE_H

#include "metrics/metric.h"
#include "metrics/xpsnr/xpsnr.h"

typedef struct XpsnrState {
    int depth, n_planes;
    XpsnrGrid luma, chroma;
    int blocks_across, blocks_down;
    bool weighs, smooths, squares;
    int history;
    double gain;
} XpsnrState;

static inline XpsnrArgs xpsnr_args(const XpsnrState *state, const VhJob *job)
{
    XpsnrArgs args = {
        .luma = state->luma,
        .chroma = state->chroma,
        .n_planes = state->n_planes,
        .blocks_across = state->blocks_across,
        .groups_a_block = VH_DIV_UP(state->luma.block_height, XPSNR_GROUP_ROWS),
        .squares = state->squares,
        .sums = job->results,
    };
    for (int p = 0; p < 3; p++) {
        args.reference[p] = job->reference[0].plane[p];
        args.distorted[p] = job->distorted[0].plane[p];
    }
    for (int age = 0; age < 2; age++) {
        const void *samples = age < state->history ? job->reference[1 + age].plane[0].data : NULL;
        args.earlier[age] = samples ? samples : args.reference[0].data;
        if (samples)
            args.earlier_weights[age] = age ? -1 : state->history;
    }
    return args;
}

VH_CPU_DECLARE(VhRun, vh_xpsnr_cpu);

#endif
