/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * SpEED's model of a shrunk plane, less its local mean: each 5x5 block is a Gaussian vector with
 * the plane's covariance, times a variance of the block's own.
 */
#ifndef VH_METRICS_COMMON_SPEED_MODEL_H
#define VH_METRICS_COMMON_SPEED_MODEL_H

#include "compute/cpu.h"
#include "metrics/common/filters/float_filter.h"

enum { SPEED_BLOCK = 5, SPEED_ORDER = SPEED_BLOCK * SPEED_BLOCK };

/* An eigenvalue or a pivot below this counts as zero. */
#define SPEED_EPSILON 1e-6

typedef struct SpeedShape {
    int width, height;
    int n_taps; /* of the local mean */
    float taps[VH_MAX_TAPS];
} SpeedShape;

typedef struct SpeedModel {
    float eigenvalues[SPEED_ORDER];
    float *variances; /* by block */
} SpeedModel;

typedef struct SpeedMatrix {
    float at[SPEED_ORDER][SPEED_ORDER];
} SpeedMatrix;

static inline size_t speed_n_blocks(const SpeedShape *shape)
{
    return (size_t)(shape->width / SPEED_BLOCK) * (shape->height / SPEED_BLOCK);
}

/* The room that a fit needs: the plane less its local mean, and a line with margins. */
static inline size_t speed_fit_floats(const SpeedShape *shape)
{
    return (size_t)shape->width * (shape->height + 1) + 2 * (size_t)VH_MAX_TAPS;
}

/* The plane's rows are vh_float_stride apart. False if its covariance is singular. */
typedef bool SpeedFit(SpeedModel *model, const SpeedShape *shape, const float *plane, float *room);
VH_CPU_DECLARE(SpeedFit, vh_speed_fit);

/* Of a symmetric matrix, in the order that they come out. */
void vh_speed_eigenvalues(float eigenvalues[SPEED_ORDER], const SpeedMatrix *matrix);

#endif
