/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Logarithms, powers and roots from +, * and fused multiply-adds alone, so that every backend gets
 * the same bits. Each is within about two units of a float's last place, and has no branch.
 */
#ifndef VH_COMPUTE_POWERS_H
#define VH_COMPUTE_POWERS_H

#include "compute/portable.h"

VH_INLINE float vh_fma(float a, float b, float c)
{
    return __builtin_fmaf(a, b, c);
}

/* For finite x. It takes anything below 2^-126 for that. */
VH_INLINE float vh_log2(float x)
{
    const uint32_t bits = vh_float_bits(VH_MAX(x, 0x1p-126F));
    /* The mantissa is taken from 1 / sqrt(2) up to sqrt(2). */
    const int32_t exponent = (int32_t)(bits - 0x3f3504f3) >> 23;
    const float f = vh_bits_float(bits - ((uint32_t)exponent << 23)) - 1;
    float series = vh_fma(0.123109685F, f, -0.205861881F);
    series = vh_fma(vh_fma(vh_fma(series, f, 0.216078226F), f, -0.239169881F), f, 0.287903261F);
    series = vh_fma(vh_fma(vh_fma(series, f, -0.360693268F), f, 0.480910753F), f, -0.721347468F);
    return vh_fma(vh_fma(series, f, 1.442695F), f, (float)exponent);
}

/* x is kept between -125 and 127. */
VH_INLINE float vh_exp2(float x)
{
    x = VH_MIN(VH_MAX(x, -125.0F), 127.0F);
    /* This rounds to a whole number, which the sum holds in its low bits. */
    const float rounded = x + 0x1.8p23F, f = x - (rounded - 0x1.8p23F);
    float series = vh_fma(vh_fma(0.00015453163F, f, 0.00133908634F), f, 0.00961808256F);
    series = vh_fma(vh_fma(vh_fma(series, f, 0.0555035711F), f, 0.240226508F), f, 0.693147188F);
    return vh_bits_float(vh_float_bits(vh_fma(series, f, 1)) + (vh_float_bits(rounded) << 23));
}

/* For x from 0 on. Its error grows with the result's logarithm. */
VH_INLINE float vh_pow(float x, float power)
{
    return x > 0 ? vh_exp2(power * vh_log2(x)) : 0;
}

#endif
