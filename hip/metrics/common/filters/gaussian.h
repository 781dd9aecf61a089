/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Gaussian windows of float VIF and SpEED. */
#ifndef VH_METRICS_COMMON_FILTERS_GAUSSIAN_H
#define VH_METRICS_COMMON_FILTERS_GAUSSIAN_H

#include "base/message.h"

/* Fails with -EINVAL, listing the scales that libvmaf allows. `option` is for that message. */
int vh_check_kernel_scale(double kernel_scale, const char *option, const VmafHipMessages *messages);

/* The number of taps at level 0 to 4 of a pyramid: odd, and from 3 to VH_MAX_TAPS. */
int vh_gaussian_size(int level, double kernel_scale);

/* The standard deviation is `spread` fifths of n_taps. */
void vh_gaussian_fill(float *taps, int n_taps, int spread);

#endif
