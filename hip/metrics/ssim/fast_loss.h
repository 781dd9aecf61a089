/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The bits of ssim_loss in 11 operations on doubles and not 29, for a whole window of at most
 * 10-bit samples. There, all of its steps before a stabiliser is added are exact, so integers can
 * do them. Read as a double, an integer below 2^53 is itself times 2^-1074, and the fused addition
 * that must round anyway undoes that factor. CPUs are slow at such doubles, so only the kernels use
 * this.
 */
#ifndef VH_METRICS_SSIM_FAST_LOSS_H
#define VH_METRICS_SSIM_FAST_LOSS_H

#include "metrics/ssim/ssim.h"

enum { SSIM_FAST_DEPTH = 10, SSIM_WHOLE_WEIGHT = SSIM_LINE_WEIGHT * SSIM_LINE_WEIGHT };

/*
 * Each factor is scaled by this, so that the low bits of the exponent of a product of two are a
 * float's exponent. That float is the product times 2^SSIM_FLOAT_POWER.
 */
#define SSIM_SCALE 0x1p-236
#define SSIM_SCALE_OF_BITS 0x1p838
enum { SSIM_FLOAT_POWER = 384 };

/* The stabilisers of a whole window, scaled. That of the variances is split at its binary point. */
VH_INLINE SsimFastStabilisers ssim_fast_stabilisers(SsimStabilisers stabilisers)
{
    const double squared_weight = (double)SSIM_WHOLE_WEIGHT * SSIM_WHOLE_WEIGHT;
    const double variance = stabilisers.variance * squared_weight;
    const int64_t whole = (int64_t)variance;
    const double rest = variance - (double)whole;
    const SsimFastStabilisers fast = {stabilisers.mean * squared_weight * SSIM_SCALE, whole,
                                      (uint32_t)(vh_double_bits(rest * SSIM_SCALE) >> 32),
                                      (uint32_t)(vh_double_bits((rest - 1) * SSIM_SCALE) >> 32)};
    return fast;
}

VH_INLINE double ssim_from_words(uint32_t high, uint32_t low)
{
    return vh_bits_double((uint64_t)high << 32 | low);
}

VH_INLINE double ssim_add_integer(double sum, uint64_t integer)
{
    return __builtin_fma(vh_bits_double(integer), SSIM_SCALE_OF_BITS, sum);
}

typedef struct SsimFraction {
    double numerator, denominator;
} SsimFraction;

VH_INLINE SsimFraction ssim_fraction(const uint32_t sums[SSIM_MAX_CHANNELS],
                                     SsimFastStabilisers stabilisers, bool wide)
{
    const uint32_t reference = sums[SSIM_REFERENCE], distorted = sums[SSIM_DISTORTED];
    const uint64_t product = ssim_second_moment(sums, SSIM_PRODUCT, wide);
    const uint64_t squared_error = ssim_second_moment(sums, SSIM_SQUARED_ERROR, wide);
    const int32_t bias = (int32_t)(reference - distorted);
    const uint64_t twice_means = (uint64_t)(2 * reference) * distorted;
    const uint64_t squared_bias = (uint64_t)((int64_t)bias * bias);

    /* With all but its sign inverted, a negative integer reads as itself plus 1. */
    const int64_t whole =
        (int64_t)(product * 2 * SSIM_WHOLE_WEIGHT - twice_means) + stabilisers.variance;
    const uint32_t rest = whole < 0 ? stabilisers.rest_less_one : stabilisers.rest;
    const double structure =
        ssim_add_integer(ssim_from_words(rest, 0), whole ^ (whole >> 63 & INT64_MAX));
    const double luminance = ssim_add_integer(stabilisers.mean, twice_means);
    const SsimFraction fraction = {
        luminance * structure,
        ssim_add_integer(luminance, squared_bias) *
            ssim_add_integer(structure, squared_error * SSIM_WHOLE_WEIGHT - squared_bias)};
    return fraction;
}

/* The magnitude of a numerator or a denominator, cut off, times 2^SSIM_FLOAT_POWER. */
VH_INLINE float ssim_to_float(double value)
{
    return vh_bits_float((uint32_t)(vh_double_bits(value) >> 29));
}

/* The high word of a positive float times 2^power. */
VH_INLINE uint32_t ssim_high_word(float value, int power)
{
    return (vh_float_bits(value) >> 3) + ((uint32_t)(1023 - 127 + power) << 20);
}

/*
 * False for about one fraction in 10,000. `reciprocal` is 1 / ssim_to_float(denominator) to 22
 * bits. The last step is taken with a reciprocal that is too low and one that is too high. The true
 * quotient lies between the two results, so if they round alike, it does too.
 */
VH_INLINE bool ssim_fast_divide(SsimFraction fraction, float reciprocal, double *quotient)
{
    const double numerator = fraction.numerator, denominator = fraction.denominator;
    const uint32_t high = ssim_high_word(reciprocal, SSIM_FLOAT_POWER);
    const uint32_t low = vh_float_bits(reciprocal) << 29;
    const float guess = ssim_to_float(numerator) * reciprocal;
    const uint32_t sign = (uint32_t)(vh_double_bits(numerator) >> 32) & 1U << 31;

    const double rough =
        ssim_from_words(ssim_high_word(guess, 0) | sign, vh_float_bits(guess) << 29);
    const double close = __builtin_fma(__builtin_fma(-denominator, rough, numerator),
                                       ssim_from_words(high, low), rough);
    const double left = __builtin_fma(-denominator, close, numerator);
    *quotient = __builtin_fma(left, ssim_from_words(high - 1, low), close);
    return vh_double_bits(*quotient) ==
           vh_double_bits(__builtin_fma(left, ssim_from_words(high + 1, low), close));
}

VH_INLINE bool ssim_is_at_least_half(double similarity)
{
    return (int32_t)(vh_double_bits(similarity) >> 32) >= (int32_t)(vh_double_bits(0.5) >> 32);
}

/* From a half up, a similarity's bits count in steps of 2^-53, and 32 of those are a unit of loss.
 */
VH_INLINE uint64_t ssim_loss_of_high(double similarity)
{
    const uint64_t steps = vh_double_bits(similarity), to_even = steps >> 5 & 1;
    return (vh_double_bits(1) >> 5) - ((steps + 15 + to_even) >> 5);
}

/* For any similarity. The product with a whole weight is exact, so it may be fused. */
VH_INLINE uint64_t ssim_loss_of_any(double similarity)
{
    return vh_to_fixed(__builtin_fma(-SSIM_WHOLE_WEIGHT, similarity, SSIM_WHOLE_WEIGHT),
                       SSIM_LOSS_UNIT);
}

#endif
