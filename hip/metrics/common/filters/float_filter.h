/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libvmaf's separable float filter: down the columns first, then along the rows, adding the
 * products from the first tap to the last, with vh_mirror at the borders.
 */
#ifndef VH_METRICS_COMMON_FILTERS_FLOAT_FILTER_H
#define VH_METRICS_COMMON_FILTERS_FLOAT_FILTER_H

#include "metrics/common/filters/float_source.h"

enum { VH_MAX_TAPS = 65 };

/* One output, from inputs that lie `step` apart. There is an odd number of taps. */
VH_INLINE float vh_filter_at(const float *first, int step, const float *taps, int n_taps)
{
    float sum = taps[0] * first[0];
    for (int k = 1; k < n_taps; k++)
        sum += taps[k] * first[(ptrdiff_t)k * step];
    return sum;
}

#endif
