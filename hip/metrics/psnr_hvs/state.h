/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_PSNR_HVS_STATE_H
#define VH_METRICS_PSNR_HVS_STATE_H

#include "metrics/metric.h"
#include "metrics/psnr_hvs/psnr_hvs.h"

/* On the CPU a run is this many blocks, or what is left of a row of them. */
enum { HVS_CPU_RUN_BLOCKS = 64 };

typedef struct HvsState {
    HvsWeights weights[3];
    int depth;
    int columns[3], rows[3];            /* of blocks */
    size_t layers[3];                   /* the offset of each plane's in the map */
    int passes, luma_runs, chroma_runs; /* on the GPU; the runs of one pass */
} HvsState;

static inline int hvs_cpu_row_runs(const HvsState *state, int plane)
{
    return VH_DIV_UP(state->columns[plane], HVS_CPU_RUN_BLOCKS);
}

/* Adds args->terms to args->sums. */
void vh_psnr_hvs_launch_sum(const VhJob *job, const HvsSumArgs *args);

VH_CPU_DECLARE(VhRun, vh_psnr_hvs_cpu);

#endif
