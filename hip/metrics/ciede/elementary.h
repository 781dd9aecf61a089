/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Roots, angles and the exponential from +, -, * and / alone, so that every backend gets the same
 * bits. They have no branches that a compiler cannot turn into selects.
 */
#ifndef VH_METRICS_CIEDE_ELEMENTARY_H
#define VH_METRICS_CIEDE_ELEMENTARY_H

#include "compute/portable.h"

#define CIEDE_PI 3.14159265358979323846

/* Adding and subtracting this rounds to a whole number, which the sum holds in its low bits. */
#define CIEDE_ROUNDER 0x1.8p23F

typedef struct CiedeDirection {
    float cosine, sine;
} CiedeDirection;

/* x^(-1/n) to a float's precision, for n of 3 or 5 and x from 2^-10 to 2^10. */
VH_INLINE float ciede_inverse_root(float x, int n)
{
    /* A float's bits are nearly its logarithm: this guess is within 4%. */
    const uint32_t offset = (uint32_t)(126.945 * 0x1p23 * (1 + 1.0 / n));
    float root = vh_bits_float(offset - (vh_float_bits(x) >> 16) * (0x10000 / n));
    const float share = x * (1.0F / (float)n);
#pragma unroll
    for (int step = 0; step < 3; step++) {
        const float square = root * root, power = n == 3 ? square : square * square;
        root *= (1 + 1.0F / (float)n) - power * (root * share);
    }
    return root;
}

/* These two correct a float's root once, in double, to within 4e-15. */

VH_INLINE double ciede_cube_root(double x)
{
    const double inverse = ciede_inverse_root(VH_MAX((float)x, 0x1p-10F), 3);
    const double root = x * (inverse * inverse), miss = 1 - inverse * root;
    return root * (1 + miss * (2.0 / 3 + miss * (5.0 / 9)));
}

VH_INLINE double ciede_power_2_4(double x)
{
    const double inverse = ciede_inverse_root(VH_MAX((float)x, 0x1p-10F), 5);
    const double third = x * inverse, square = inverse * inverse;
    const double miss = 1 - third * (square * square);
    return third * third * third * (1 + miss * (0.6 + miss * 0.48));
}

enum { CIEDE_ARCTANGENT_TERMS = 10 };

/* The factor of t^(2i + 3) in atan(t), for t up to tan(pi / 8). */
VH_INLINE double ciede_arctangent_term(int i)
{
    VH_TABLE double terms[CIEDE_ARCTANGENT_TERMS] = {
        -0.3333333333333325,  0.19999999999898274, -0.14285714266073962, 0.11111109635062981,
        -0.09090852509603678, 0.07691054298973247, -0.06649604617216559, 0.057362765051543196,
        -0.04483151245168556, 0.022748017748200174};
    return terms[i];
}

/* Terms i and i + 1. */
VH_INLINE double ciede_two_terms(int i, double z)
{
    return ciede_arctangent_term(i) + z * ciede_arctangent_term(i + 1);
}

/* From the first eighth of a turn to its own. */
VH_INLINE double ciede_unfold(double angle, bool is_steep, bool is_left, bool is_below)
{
    angle = is_steep ? CIEDE_PI / 2 - angle : angle;
    angle = is_left ? CIEDE_PI - angle : angle;
    return is_below ? -angle : angle;
}

/* atan2(y, x) to within 4e-15 of its value, and 0 at the origin. */
VH_INLINE double ciede_angle(float y, float x)
{
    const float across = __builtin_fabsf(x), up = __builtin_fabsf(y);
    const float shorter = VH_MIN(across, up), longer = VH_MAX(VH_MAX(across, up), 0x1p-100F);
    /* Measured from the nearest axis or diagonal, the tangent is at most tan(pi / 8). */
    const bool diagonal = shorter > 0.41421356F * longer;
    const double t = ((double)shorter - (diagonal ? longer : 0.0F)) /
                     ((double)longer + (diagonal ? shorter : 0.0F));
    const double z = t * t, z2 = z * z;
    const double high = ciede_two_terms(6, z) + z2 * ciede_two_terms(8, z);
    const double middle = ciede_two_terms(2, z) + z2 * ciede_two_terms(4, z);
    const double series = ciede_two_terms(0, z) + z2 * (middle + z2 * z2 * high);
    const double angle = t + t * z * series + (diagonal ? CIEDE_PI / 4 : 0);
    return ciede_unfold(angle, up > across, x < 0, y < 0);
}

/* Within a quarter turn of 0. */
VH_INLINE float ciede_sine(float x)
{
    const float z = x * x;
    const float high = -0.000198410865F + z * (2.75364619e-6F + z * -2.40801522e-8F);
    return x + x * z * (-0.166666667F + z * (0.00833333277F + z * high));
}

/* Within a few turns of 0. */
VH_INLINE CiedeDirection ciede_direction(float angle)
{
    const float rounded = angle * (float)(1 / CIEDE_PI) + CIEDE_ROUNDER;
    const float half_turns = rounded - CIEDE_ROUNDER;
    const float x = angle - half_turns * 3.140625F - half_turns * (float)(CIEDE_PI - 3.140625);
    const float z = x * x;
    const float high = -0.00138886516F + z * (2.47745776e-5F + z * -2.6297468e-7F);
    const float cosine = 1 + z * (-0.5F + z * (0.0416666594F + z * high));
    const float sign = vh_float_bits(rounded) & 1 ? -1.0F : 1.0F;
    const CiedeDirection direction = {sign * cosine, sign * ciede_sine(x)};
    return direction;
}

/* e^-x for x from 0 on. It stops falling at e^-24, which no sum of floats here can tell from 0. */
VH_INLINE float ciede_decay(float x)
{
    x = VH_MIN(x, 24.0F);
    const float rounded = x * 1.44269504F + CIEDE_ROUNDER, halvings = rounded - CIEDE_ROUNDER;
    const float r = halvings * 0.693359375F - x - halvings * 2.12194440e-4F;
    const float high = 0.0416665546F + r * (0.00836317763F + r * 0.00139261818F);
    const float power = 1 + (r + r * r * (0.5F + r * (0.16666577F + r * high)));
    return vh_bits_float(vh_float_bits(power) - ((vh_float_bits(rounded) & 0xff) << 23));
}

#endif
