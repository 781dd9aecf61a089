/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options enable_db and clip_db of the SSIM family. */
#ifndef VH_METRICS_COMMON_SSIM_DECIBELS_H
#define VH_METRICS_COMMON_SSIM_DECIBELS_H

#include <math.h>

#include "compute/job.h"

/* With `clip`, the PSNR of a luma plane whose squared errors add up to one half, rounded up. */
static inline double vh_decibel_ceiling(const VhGeometry *geometry, bool clip)
{
    const double peak = (1 << geometry->depth) - 1;
    const double least_mse = 0.5 / ((double)geometry->width[0] * geometry->height[0]);
    return clip ? ceil(10 * log10(peak * peak / least_mse)) : INFINITY;
}

/* A similarity of 1 or more gives the ceiling. */
static inline double vh_similarity_decibels(double similarity, double ceiling)
{
    return fmin(-10 * log10(1 - similarity), ceiling);
}

#endif
