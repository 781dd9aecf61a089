/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_MOTION_STATE_H
#define VH_METRICS_MOTION_STATE_H

#include "metrics/common/motion/window.h"
#include "metrics/motion/motion.h"

typedef struct MotionState {
    VhMotionOptions options;
    bool debug;

    int depth;
    double samples;
} MotionState;

/* False if there is nothing to compare. */
static inline bool motion_args(const MotionState *state, const VhJob *job, MotionArgs *args)
{
    const VhPicture *earlier = vh_motion_earlier(&state->options, job);
    if (!earlier)
        return false;
    *args = (MotionArgs){earlier->plane[0], job->reference[0].plane[0], state->depth, job->results};
    return true;
}

/* A CPU task keeps a line of ints and MOTION_TAPS of 16 bits, in whole vectors. */
static inline int motion_line_pitch(int width)
{
    return VH_ALIGN_UP(width + 2 * MOTION_RADIUS, 32);
}

VH_CPU_DECLARE(VhRun, vh_motion_cpu);

#endif
