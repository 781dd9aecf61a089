/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float motion: what the CPU loop and the kernels share. Two frames are blurred, then compared. */
#ifndef VH_METRICS_FLOAT_MOTION_H
#define VH_METRICS_FLOAT_MOTION_H

#include "metrics/common/filters/float_filter.h"
#include "metrics/common/filters/resample.h"

enum { FLOAT_MOTION_RADIUS = 2, FLOAT_MOTION_TAPS = 2 * FLOAT_MOTION_RADIUS + 1 };

enum {
    FLOAT_MOTION_THREADS = 128,
    FLOAT_MOTION_TILE_COLUMNS = FLOAT_MOTION_THREADS - 2 * FLOAT_MOTION_RADIUS,
    FLOAT_MOTION_TILE_ROWS = 16,
};

/* One plane. Float pictures have the stride that vh_float_stride gives. */
typedef struct FloatMotionArgs {
    VhFloatSource frames[2];
    float taps[FLOAT_MOTION_TAPS];
    VhResampler half;
    float *blurred[2]; /* NULL unless they are compared at half size too */
    float *terms;      /* on a GPU, the magnitudes that a row sum adds */
    float *row_sums, *half_row_sums;
} FloatMotionArgs;

VH_INLINE float float_motion_term(float earlier, float current)
{
    return __builtin_fabsf(earlier - current);
}

VH_INLINE float float_motion_half_term(const FloatMotionArgs *args, int x, int y)
{
    const VhPlane plane = args->frames[0].plane;
    const VhFloatSource earlier = vh_float_source(args->blurred[0], plane.width, plane.height);
    const VhFloatSource current = vh_float_source(args->blurred[1], plane.width, plane.height);
    return float_motion_term(vh_resample_with(&earlier, &args->half, x, y, VH_RESAMPLE_BILINEAR),
                             vh_resample_with(&current, &args->half, x, y, VH_RESAMPLE_BILINEAR));
}

#endif
