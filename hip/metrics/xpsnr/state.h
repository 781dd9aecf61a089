/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_XPSNR_STATE_H
#define VH_METRICS_XPSNR_STATE_H

#include "metrics/metric.h"
#include "metrics/xpsnr/weights.h"

typedef struct XpsnrState {
    XpsnrBlocks blocks;
    XpsnrGrid chroma;
    int n_planes;
    int history;
    double gain;
} XpsnrState;

static inline XpsnrArgs xpsnr_args(const XpsnrState *state, const VhJob *job)
{
    XpsnrArgs args = {
        .luma = state->blocks.luma,
        .chroma = state->chroma,
        .n_planes = state->n_planes,
        .blocks_across = state->blocks.across,
        .groups_a_block = VH_DIV_UP(state->blocks.luma.block_height, XPSNR_GROUP_ROWS),
        .squares = state->blocks.squares,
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

static inline XpsnrMapArgs xpsnr_map_args(const XpsnrState *state, const VhJob *job)
{
    return (XpsnrMapArgs){job->reference[0].plane[0],
                          job->distorted[0].plane[0],
                          state->blocks,
                          job->results,
                          job->scratch,
                          job->terms};
}

/* Of each block, from the results. */
void vh_xpsnr_weigh(const XpsnrBlocks *blocks, const void *results, double *weights);

VH_CPU_DECLARE(VhRun, vh_xpsnr_cpu);

#endif
