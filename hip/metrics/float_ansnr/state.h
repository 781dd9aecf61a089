/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_FLOAT_ANSNR_STATE_H
#define VH_METRICS_FLOAT_ANSNR_STATE_H

#include "metrics/float_ansnr/float_ansnr.h"
#include "metrics/metric.h"

typedef struct AnsnrState {
    int depth, width, height;
} AnsnrState;

enum { ANSNR_TILE_WIDTH = 256, ANSNR_TILE_ROWS = 16, ANSNR_LINE = ANSNR_TILE_WIDTH + 16 };

/* A CPU thread's own buffer. */
typedef struct AnsnrTile {
    float samples[2][(ANSNR_TILE_ROWS + 2 * ANSNR_RADIUS) * ANSNR_LINE];
    float terms[2 * ANSNR_TILE_ROWS * ANSNR_TILE_WIDTH];
} AnsnrTile;

static inline AnsnrArgs ansnr_args(const AnsnrState *s, const VhJob *job)
{
    return (AnsnrArgs){
        .reference = vh_sample_source(job->reference[0].plane[0], s->depth, VH_CENTRED),
        .distorted = vh_sample_source(job->distorted[0].plane[0], s->depth, VH_CENTRED),
    };
}

VH_CPU_DECLARE(VhRun, vh_float_ansnr_cpu);

#endif
