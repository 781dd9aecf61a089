/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_FLOAT_MOTION_STATE_H
#define VH_METRICS_FLOAT_MOTION_STATE_H

#include "metrics/common/motion/window.h"
#include "metrics/float_motion/float_motion.h"

typedef struct FloatMotionPlane {
    int width, height;
    VhResampler half; /* without its table */
    size_t table_offset;
    int first_row_sum; /* the half size's follow the full size's */
} FloatMotionPlane;

typedef struct FloatMotionState {
    VhMotionOptions options;
    bool debug, add_scale1, add_uv;
    int filter_size;

    int depth, n_planes;
    FloatMotionPlane planes[3];
    char *tables;
} FloatMotionState;

/* `earlier` comes from vh_motion_earlier. */
FloatMotionArgs vh_float_motion_args(const FloatMotionState *state, const VhJob *job,
                                     const VhPicture *earlier, int plane);

/* A CPU task's lines: each frame's taps and its blurred row, one between passes, and the terms. */
enum {
    FLOAT_MOTION_TERM_LINES = 8,
    FLOAT_MOTION_LINES = 2 * (FLOAT_MOTION_TAPS + 1) + 1 + FLOAT_MOTION_TERM_LINES,
};

static inline int float_motion_line_size(int width)
{
    return vh_float_stride(width + 2 * FLOAT_MOTION_RADIUS) + 16; /* not a power of two */
}

VH_CPU_DECLARE(VhRun, vh_float_motion_cpu);

#endif
