/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * vif_split without doubles, for nearly every pixel.
 *
 * Write shared^2 = q * reference + r, with |r| about half of `reference` at most. But for the small
 * constant e in the gain's divisor, signal would be floor(q + r / reference), and residual
 * floor(distorted - q - r / reference). The constant moves these by 2 e gain^2 and e gain^2, which
 * is less than 0.14, and more than 10 times the doubles' rounding errors. So it decides the case
 * r = 0, and otherwise matters only if 0 < r < 2.1 e q, which q / 2^16 covers.
 */
#ifndef VH_METRICS_VIF_FAST_SPLIT_H
#define VH_METRICS_VIF_FAST_SPLIT_H

#include "metrics/vif/vif.h"

/* A gain that is estimated to be below this needs no limit, or the limit is 1, which is easy. */
VH_INLINE float vif_fast_gain_limit(double gain_limit)
{
    return gain_limit == 1 ? 100 : (float)(gain_limit * (1 - 0x1p-18));
}

/*
 * False if only vif_split can tell. `reciprocal` is 1 / v.reference to 21 bits, and the result does
 * not depend on its error. With a limit of 1, the signal must go through vif_without_gain.
 */
VH_INLINE bool vif_fast_split(VifVariances v, float reciprocal, float fast_gain_limit,
                              VifSplit *split)
{
    const float gain = (float)v.shared * reciprocal;
    const uint64_t square = (uint64_t)(uint32_t)v.shared * (uint32_t)v.shared;
    const int estimate = (int)(gain * (float)v.shared);
    const int error = (int)((square - (uint64_t)(uint32_t)estimate * (uint32_t)v.reference) >> 10);

    /* Adding this leaves the nearest integer in the mantissa. */
    const float rounder = 0x1.8p23F;
    const float correction = __builtin_fmaf((float)error, reciprocal * 1024, rounder);
    const int q = estimate + (int)(vh_float_bits(correction) - vh_float_bits(rounder));
    const int r = (int)((uint32_t)square - (uint32_t)q * (uint32_t)v.reference);

    const int rounded_up = q + (r > 0);
    split->residual = VH_MAX(v.distorted - rounded_up, 0);
    split->signal = VH_MAX(rounded_up - 1, 0);
    return gain < fast_gain_limit && (uint32_t)(r - 1) >= (uint32_t)q >> 16;
}

VH_INLINE int vif_without_gain(int signal, int reference)
{
    return VH_MIN(signal, reference);
}

#endif
