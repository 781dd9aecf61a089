/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_SSIM_STATE_H
#define VH_METRICS_SSIM_STATE_H

#include "metrics/metric.h"
#include "metrics/ssim/fast_loss.h"

typedef struct SsimState {
    bool enable_db, clip_db;

    bool wide, is_fast;
    SsimStabilisers stabilisers;
    double total_weight, decibel_ceiling;
} SsimState;

/* The CPU goes down strips that are narrow enough for these lines to stay in the first cache. */
enum { SSIM_STRIP_WIDTH = 128, SSIM_STRIP_LINE = SSIM_STRIP_WIDTH + 16 };

typedef uint32_t SsimLine[SSIM_MAX_CHANNELS][SSIM_STRIP_LINE];

typedef struct SsimStrip {
    SsimLine recent[SSIM_TAPS]; /* a ring */
    SsimLine columns;           /* filtered down, not yet across */
    double column_weights[SSIM_STRIP_WIDTH];
} SsimStrip;

static inline SsimArgs ssim_args(const SsimState *state, const VhJob *job)
{
    return (SsimArgs){job->reference[0].plane[0],
                      job->distorted[0].plane[0],
                      state->stabilisers,
                      job->results,
                      job->terms,
                      ssim_fast_stabilisers(state->stabilisers)};
}

VH_CPU_DECLARE(VhRun, vh_ssim_cpu);

#endif
