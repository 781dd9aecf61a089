/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * CIEDE2000 for one pixel: from Y'CbCr to CIELAB, to chroma and hue, to the difference.
 *
 * libvmaf computes in doubles but keeps L, a, b, chroma and hue as floats. The difference of two
 * close colours magnifies that rounding, and in a flat picture it does not average out. So these
 * five are computed in doubles and rounded at the same points. After the subtractions, floats do.
 */
#ifndef VH_METRICS_CIEDE_COLOUR_H
#define VH_METRICS_CIEDE_COLOUR_H

#include "metrics/ciede/elementary.h"
#include "metrics/common/exact_product.h"

/* Below these, sRGB's curve and CIELAB's are straight. */
#define CIEDE_KNEE (10.0 / 255)
#define CIEDE_DARK (216.0 / 24389)
#define CIEDE_25_TO_7 6103515625.0

/* Limited range at one depth. */
typedef struct CiedeRange {
    int black, neutral;
    double luma_step, chroma_step;
} CiedeRange;

/* Linear RGB, or XYZ over the white point's. */
typedef struct CiedeLight {
    double at[3];
} CiedeLight;

typedef struct CiedeLab {
    float l, a, b;
} CiedeLab;

typedef struct CiedeLch {
    float l, chroma, hue;
} CiedeLch;

VH_INLINE CiedeRange ciede_range(int depth)
{
    const int scale = 1 << (depth - 8);
    const CiedeRange range = {16 * scale, 128 * scale, 1.0 / (219 * scale), 1.0 / (224 * scale)};
    return range;
}

/* The matrix is that of analogue BT.709 YUV, whatever the video's tags say. */
VH_INLINE CiedeLight ciede_signal(int y, int cb, int cr, CiedeRange range)
{
    const double luma = (y - range.black) * range.luma_step;
    const double u = (cb - range.neutral) * range.chroma_step;
    const double v = (cr - range.neutral) * range.chroma_step;
    const CiedeLight rgb = {
        {luma + 1.28033 * v, luma - 0.21482 * u - 0.38059 * v, luma + 2.12798 * u}};
    return rgb;
}

/* sRGB's curve. */
VH_INLINE double ciede_linear(double signal)
{
    const double curved = ciede_power_2_4((signal + 0.055) * (1 / 1.055));
    return signal > CIEDE_KNEE ? curved : signal * (1 / 12.92);
}

/* Over the white point's X, Y or Z. */
VH_INLINE double ciede_xyz_weight(int row, int primary)
{
    VH_TABLE double white[3] = {0.95047, 1, 1.08883};
    VH_TABLE double weights[3][3] = {
        {0.4124564390896921, 0.357576077643909, 0.18043748326639894},
        {0.21267285140562248, 0.715152155287818, 0.07217499330655958},
        {0.019333895582329317, 0.119192025881303, 0.9503040785363677},
    };
    return weights[row][primary] / white[row];
}

VH_INLINE CiedeLight ciede_xyz(double red, double green, double blue)
{
    CiedeLight xyz;
#pragma unroll
    for (int row = 0; row < 3; row++)
        xyz.at[row] = ciede_xyz_weight(row, 0) * red + ciede_xyz_weight(row, 1) * green +
                      ciede_xyz_weight(row, 2) * blue;
    return xyz;
}

VH_INLINE float ciede_perceived(double light)
{
    const double curved = ciede_cube_root(light);
    return (float)(light > CIEDE_DARK ? curved : light * (841.0 / 108) + 4.0 / 29);
}

/* The three are floats. */
VH_INLINE CiedeLab ciede_lab(double x, double y, double z)
{
    const CiedeLab lab = {(float)vh_add_exact_product(-16, 116, y), (float)(500 * (x - y)),
                          (float)(200 * (y - z))};
    return lab;
}

VH_INLINE float ciede_length(float a, float b)
{
    return (float)__builtin_sqrt(vh_add_exact_product((double)b * b, a, a));
}

/* How much of itself the a axis gains: up to a half, near gray. */
VH_INLINE double ciede_stretch(CiedeLab first, CiedeLab second)
{
    const double chroma = (ciede_length(first.a, first.b) + ciede_length(second.a, second.b)) / 2;
    const double cube = chroma * chroma * chroma, seventh = cube * cube * chroma;
    return vh_add_exact_product(0.5, -0.5, __builtin_sqrt(seventh / (seventh + CIEDE_25_TO_7)));
}

VH_INLINE CiedeLch ciede_lch(CiedeLab lab, double stretch)
{
    const float a = (float)(lab.a + lab.a * stretch);
    const float angle = (float)ciede_angle(lab.b, a), wrapped = (float)(angle + 2 * CIEDE_PI);
    const CiedeLch lch = {lab.l, ciede_length(a, lab.b), angle < 0 ? wrapped : angle};
    return lch;
}

/* The standard's T. */
VH_INLINE float ciede_hue_tolerance(float hue)
{
    const CiedeDirection once = ciede_direction(hue);
    const float c = once.cosine, s = once.sine;
    const float c2 = (c - s) * (c + s), s2 = 2 * s * c;
    const float c3 = c2 * c - s2 * s, s3 = s2 * c + c2 * s;
    const float c4 = (c2 - s2) * (c2 + s2), s4 = 2 * s2 * c2;
    /* Each harmonic's amplitude and phase, as the weights of its cosine and its sine. */
    return 1 +
           (0.24F * c2 - (0.147224319F * c + 0.085F * s) +
            (0.318247007F * c3 - 0.0334491082F * s3) - (0.0907980999F * c4 + 0.178201305F * s4));
}

/* The standard's R_T, which tilts the tolerance ellipses of the blues. */
VH_INLINE float ciede_rotation(float chroma, float hue)
{
    const float from_blue = ((float)(hue * (180 / CIEDE_PI)) - 275) / 25;
    const float tilt = (float)(CIEDE_PI / 3) * ciede_decay(from_blue * from_blue);
    const float cube = chroma * chroma * chroma, seventh = cube * cube * chroma;
    return -2 * __builtin_sqrtf(seventh / (seventh + (float)CIEDE_25_TO_7)) * ciede_sine(tilt);
}

/* With libvmaf's weights: kL is 0.65, kC is 1 and kH is 4. */
VH_INLINE float ciede_difference(CiedeLch first, CiedeLch second)
{
    /* Hues more than half a turn apart meet across 0. The turn is split to add it exactly. */
    const float turn = (float)(2 * CIEDE_PI), turn_rest = (float)(2 * CIEDE_PI - turn);
    const float gap = second.hue - first.hue, hue_sum = first.hue + second.hue;
    const bool across_zero = __builtin_fabsf(gap) >= turn / 2;
    const float turns = across_zero ? __builtin_copysignf(1, gap) : 0;
    const float hue_gap = gap - turns * turn - turns * turn_rest;
    const float hue = (across_zero ? (float)(hue_sum + 2 * CIEDE_PI) : hue_sum) / 2;

    const float chroma = (first.chroma + second.chroma) / 2;
    const float from_middle = (first.l + second.l) / 2 - 50, squared = from_middle * from_middle;
    const float chord = 2 * __builtin_sqrtf(first.chroma * second.chroma) * ciede_sine(hue_gap / 2);

    const float l =
        (second.l - first.l) / (0.65F * (1 + 0.015F * squared / __builtin_sqrtf(20 + squared)));
    const float c = (second.chroma - first.chroma) / (1 + 0.045F * chroma);
    const float h = chord / (4 * (1 + 0.015F * chroma * ciede_hue_tolerance(hue)));
    return __builtin_sqrtf(l * l + (c * c + h * h + ciede_rotation(chroma, hue) * c * h));
}

#endif
