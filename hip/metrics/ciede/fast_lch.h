/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernels' way to colour.h's lightness, chroma and hue. Every double on that way ends as a
 * float, so fused operations and a GPU's estimates give the same bits, unless a value lies very
 * near the middle of two floats. Such a pixel is left to colour.h.
 */
#ifndef VH_METRICS_CIEDE_FAST_LCH_H
#define VH_METRICS_CIEDE_FAST_LCH_H

#include "metrics/ciede/colour.h"
#include "metrics/common/estimates.h"

/* In a double's last places: five times as far as the two ways can be apart. */
enum { CIEDE_NEAR = 1 << 12 };

/* `margin` starts at its maximum, and falls with each value that comes near a middle. */
VH_INLINE bool ciede_is_sure(uint32_t margin)
{
    return margin >= 2 * CIEDE_NEAR;
}

/* To the nearest float. */
VH_INLINE double ciede_round(double value, uint32_t *margin)
{
    const uint32_t dropped = (1U << 29) - 1;
    const uint64_t raised = vh_double_bits(value) + (1U << 28) + CIEDE_NEAR;
    *margin = VH_MIN(*margin, (uint32_t)raised & dropped);
    return vh_bits_double(raised & ~(uint64_t)dropped);
}

/* value * (1 + first * miss + second * miss^2), which mends an estimate that is off by `miss`. */
VH_INLINE double ciede_mend(double value, double miss, double first, double second)
{
    return __builtin_fma(value * miss, __builtin_fma(miss, second, first), value);
}

VH_INLINE double ciede_fast_linear(double signal)
{
    const double x = __builtin_fma(signal, 1 / 1.055, 0.055 / 1.055);
    const double inverse = vh_rough_power(x, -1.0F / 5);
    const double third = x * inverse, square = inverse * inverse;
    const double miss = __builtin_fma(-third, square * square, 1);
    const double curved = ciede_mend(third * third * third, miss, 0.6, 0.48);
    return signal > CIEDE_KNEE ? curved : signal * (1 / 12.92);
}

VH_INLINE double ciede_fast_perceived(CiedeLight rgb, int row, uint32_t *margin)
{
    const double light = __builtin_fma(
        ciede_xyz_weight(row, 0), rgb.at[0],
        __builtin_fma(ciede_xyz_weight(row, 1), rgb.at[1], ciede_xyz_weight(row, 2) * rgb.at[2]));
    const double inverse = vh_rough_power(light, -1.0F / 3), root = light * (inverse * inverse);
    const double curved = ciede_mend(root, __builtin_fma(-inverse, root, 1), 2.0 / 3, 5.0 / 9);
    const double value = light > CIEDE_DARK ? curved : __builtin_fma(light, 841.0 / 108, 4.0 / 29);
    /* Far outside the gamut, the terms cancel and their errors grow. */
    if ((int32_t)(vh_double_bits(value) >> 32) < (int32_t)(vh_double_bits(1.0 / 16) >> 32))
        *margin = 0;
    return ciede_round(value, margin);
}

VH_INLINE CiedeLab ciede_fast_lab(CiedeLight rgb, uint32_t *margin)
{
    const double x = ciede_fast_perceived(rgb, 0, margin);
    const double y = ciede_fast_perceived(rgb, 1, margin);
    return ciede_lab(x, y, ciede_fast_perceived(rgb, 2, margin));
}

/* value / sqrt(square), or 0 where both are. */
VH_INLINE double ciede_over_root(double value, double square)
{
    const double inverse = vh_rough_inverse_sqrt(square + 0x1p-500);
    const double miss = __builtin_fma(-square * inverse, inverse, 1);
    return ciede_mend(value * inverse, miss, 0.5, 0.375);
}

VH_INLINE double ciede_fast_length(double a, double b, uint32_t *margin)
{
    const double square = __builtin_fma(a, a, b * b);
    return ciede_round(ciede_over_root(square, square), margin);
}

VH_INLINE double ciede_fast_stretch(CiedeLab first, CiedeLab second, uint32_t *margin)
{
    const double length = ciede_fast_length(first.a, first.b, margin);
    const double chroma = (float)(length + ciede_fast_length(second.a, second.b, margin)) / 2;
    const double cube = chroma * chroma * chroma, seventh = cube * cube * chroma;
    return __builtin_fma(-0.5, ciede_over_root(seventh, seventh * (seventh + CIEDE_25_TO_7)), 0.5);
}

VH_INLINE double ciede_fast_angle(double y, double x)
{
    const double across = __builtin_fabs(x), up = __builtin_fabs(y);
    const bool is_steep = up > across;
    const double shorter = is_steep ? across : up, longer = (is_steep ? up : across) + 0x1p-500;
    const double diagonal = shorter > 0.41421356 * longer ? 1.0 : 0.0;
    const double run = __builtin_fma(diagonal, shorter, longer), inverse = vh_rough_inverse(run);
    const double t = ciede_mend(__builtin_fma(-diagonal, longer, shorter) * inverse,
                                __builtin_fma(-run, inverse, 1), 1, 1);
    double series = ciede_arctangent_term(CIEDE_ARCTANGENT_TERMS - 1);
#pragma unroll
    for (int i = CIEDE_ARCTANGENT_TERMS - 2; i >= 0; i--)
        series = __builtin_fma(series, t * t, ciede_arctangent_term(i));
    const double angle =
        __builtin_fma(diagonal, CIEDE_PI / 4, __builtin_fma(t * (t * t), series, t));
    return ciede_unfold(angle, is_steep, x < 0, y < 0);
}

VH_INLINE CiedeLch ciede_fast_lch(CiedeLab lab, double stretch, uint32_t *margin)
{
    const double a = ciede_round(__builtin_fma(lab.a, stretch, lab.a), margin);
    const double angle = ciede_round(ciede_fast_angle(lab.b, a), margin);
    const CiedeLch lch = {lab.l, (float)ciede_fast_length(a, lab.b, margin),
                          (float)(angle + (angle < 0 ? 2 * CIEDE_PI : 0))};
    return lch;
}

#endif
