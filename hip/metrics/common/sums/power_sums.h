/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The sums behind float_psnr and float_moment. libvmaf squares each sample as a float and adds the
 * squares as doubles. Scaled to native samples they are integers, which can be added in any order.
 */
#ifndef VH_METRICS_COMMON_SUMS_POWER_SUMS_H
#define VH_METRICS_COMMON_SUMS_POWER_SUMS_H

#include "compute/portable.h"

enum { VH_POWER_THREADS = 256, VH_POWER_BLOCK_ROWS = 8 };

/* The sums of float_moment. float_psnr has just one, of the squared error. */
enum { VH_SUM_REF, VH_SUM_DIS, VH_SUM_REF_SQUARED, VH_SUM_DIS_SQUARED, VH_POWER_SUMS };

typedef struct VhPowerSums {
    VhPlane reference, distorted;
    uint64_t *sums;
} VhPowerSums;

/* Above 12 bits, a float has too few digits for a square. */
VH_INLINE uint32_t vh_rounded_square(int value, bool wide)
{
    return wide ? (uint32_t)((float)value * (float)value) : (uint32_t)(value * value);
}

/* One sample's term of sum `index`, out of n_sums. */
VH_INLINE uint32_t vh_power_term(int reference, int distorted, int index, int n_sums, bool wide)
{
    if (n_sums == 1)
        return vh_rounded_square(reference - distorted, wide);
    const int sample = index == VH_SUM_REF || index == VH_SUM_REF_SQUARED ? reference : distorted;
    return index < VH_SUM_REF_SQUARED ? (uint32_t)sample : vh_rounded_square(sample, wide);
}

#endif
