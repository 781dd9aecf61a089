/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From linear light to JPEG XL's XYB, moved so that each channel lies between about 0 and 1. */
#ifndef VH_METRICS_SSIMULACRA2_XYB_H
#define VH_METRICS_SSIMULACRA2_XYB_H

#include "picture/signal.h"

/*
 * The cube root of what a cone absorbs, less that of darkness. Newton's method finds the root's
 * inverse, in the reference's steps, since the blur magnifies the last bit.
 */
VH_INLINE float s2_cone(VhRgb light, float red, float green, float blue)
{
    const float dark = 0.0037930732552754493F, root_of_dark = 0x1.3f64eap-3F, third = 1.0F / 3;
    const float mixed = vh_fma(red, light.r, vh_fma(green, light.g, vh_fma(blue, light.b, dark)));
    const float absorbed = VH_MAX(mixed, 0x1p-90F); /* as good as 0, and nothing overflows */
    float inverse = vh_bits_float(0x54800000 - (vh_float_bits(absorbed) >> 23) * 0x2aaaaa);
    float square = inverse * inverse;
#pragma unroll
    for (int step = 0; step < 3; step++) {
        inverse = vh_fma(-(third * absorbed), square * square, 4.0F / 3 * inverse);
        square = inverse * inverse;
    }
    inverse = vh_fma(third, vh_fma(-absorbed, square * square, inverse), inverse);
    return vh_fma(inverse * inverse, absorbed, -root_of_dark);
}

typedef struct S2Xyb {
    float x, y, b;
} S2Xyb;

VH_INLINE S2Xyb s2_xyb(VhRgb light)
{
    const float l = s2_cone(light, 0.3F, 1 - 0.078F - 0.3F, 0.078F);
    const float m = s2_cone(light, 0.23F, 1 - 0.078F - 0.23F, 0.078F);
    const float s = s2_cone(light, 0.24342269F, 0.20476745F, 1 - 0.24342269F - 0.20476745F);
    const float y = 0.5F * (l + m);
    const S2Xyb xyb = {7 * (l - m) + 0.42F, y + 0.01F, s - y + 0.55F};
    return xyb;
}

/* The light of the next scale. An odd last row or column is taken twice. */
VH_INLINE float s2_mean_of_four(float top_left, float top_right, float left, float right)
{
    return (top_left + top_right + left + right) * 0.25F;
}

#endif
