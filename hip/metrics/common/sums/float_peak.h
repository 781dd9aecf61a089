/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The peak and the cap of float_psnr and float_ansnr. */
#ifndef VH_METRICS_COMMON_SUMS_FLOAT_PEAK_H
#define VH_METRICS_COMMON_SUMS_FLOAT_PEAK_H

#include <math.h>

static inline double vh_float_psnr_cap(int depth)
{
    return 6 * depth + 12;
}

/* From the squared error of all the samples together, on the 8-bit scale. */
static inline double vh_float_psnr(double squared_error, int width, int height, int depth)
{
    const double peak = ldexp((1 << depth) - 1, 8 - depth);
    return fmin(10 * log10(peak * peak * width * height / fmax(squared_error, 1e-10)),
                vh_float_psnr_cap(depth));
}

#endif
