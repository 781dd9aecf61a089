/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * PSNR-HVS adds all terms of a plane into one float, in order, and the rounding shows in the score.
 * This is the algebra that gives the same bits in parallel.
 *
 * While the sum stays in one binade (between two powers of two), a run of non-negative terms raises
 * its bit pattern by an integer. That rise depends only on the terms, the binade and, through ties,
 * on whether the pattern is even or odd. So runs can be measured apart, for the binades in which
 * the sum is expected to reach them, and then chained. A run that takes the sum out of its binade,
 * or that the sum reaches in an unexpected one, is added again from its terms: a wrong forecast
 * costs time, never a bit.
 */
#ifndef VH_METRICS_PSNR_HVS_SUM_H
#define VH_METRICS_PSNR_HVS_SUM_H

#include "metrics/psnr_hvs/lanes.h"

enum { HVS_MANTISSA_BITS = 23, HVS_CANDIDATES = 2 };

/* Rises stop at this one, which takes any sum out of its binade. */
#define HVS_TOO_HIGH (1U << HVS_MANTISSA_BITS)

typedef struct HvsRise {
    uint32_t even, odd; /* by the pattern before the run */
} HvsRise;

typedef struct HvsForecast {
    uint32_t binade;
    HvsRise rises[HVS_CANDIDATES]; /* in that binade and the next */
} HvsForecast;

/* Sums are held as bit patterns. */
VH_INLINE uint32_t hvs_binade(uint32_t sum)
{
    return sum >> HVS_MANTISSA_BITS;
}

/* Valid only if the result is in the binade of `sum`. */
VH_INLINE uint32_t hvs_raise(uint32_t sum, HvsRise rise)
{
    return sum + (sum & 1 ? rise.odd : rise.even);
}

VH_INLINE HvsRise hvs_rise(uint32_t even, uint32_t odd)
{
    const HvsRise rise = {VH_MIN(even, HVS_TOO_HIGH), VH_MIN(odd, HVS_TOO_HIGH)};
    return rise;
}

/* Associative, with a rise of zeros as its identity. */
VH_INLINE HvsRise hvs_chain(HvsRise first, HvsRise second)
{
    return hvs_rise(hvs_raise(first.even, second), hvs_raise(first.odd + 1, second) - 1);
}

/* The rises of one block a lane, in `count` binades from `binade` on. */
VH_INLINE void hvs_measure(const HvsFloats terms[HVS_TERMS], uint32_t binade, int count,
                           HvsRise rises[][HVS_LANES])
{
    HvsFloats even[HVS_CANDIDATES], odd[HVS_CANDIDATES];
    for (int c = 0; c < count; c++) {
        even[c] = hvs_splat(vh_bits_float((binade + c) << HVS_MANTISSA_BITS));
        odd[c] = hvs_splat(vh_bits_float(((binade + c) << HVS_MANTISSA_BITS) + 1));
    }
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++) {
        for (int c = 0; c < count; c++) {
            even[c] += terms[i];
            odd[c] += terms[i];
        }
    }
    for (int c = 0; c < count; c++) {
        const uint32_t lowest = (binade + c) << HVS_MANTISSA_BITS;
        for (int lane = 0; lane < HVS_LANES; lane++)
            rises[c][lane] = hvs_rise(vh_float_bits(hvs_lane(even[c], lane)) - lowest,
                                      vh_float_bits(hvs_lane(odd[c], lane)) - lowest - 1);
    }
}

/* The definition: one lane's block, term by term. */
VH_INLINE uint32_t hvs_add_in_order(uint32_t sum, const HvsFloats terms[HVS_TERMS], int lane)
{
    float value = vh_bits_float(sum);
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++)
        value += hvs_lane(terms[i], lane);
    return vh_float_bits(value);
}

/* Of an empty run. It holds for any sum within a factor of the square root of 2 of the estimate. */
VH_INLINE HvsForecast hvs_forecast(float estimate)
{
    const HvsForecast forecast = {hvs_binade(vh_float_bits(estimate * 0.7071F)), {{0, 0}, {0, 0}}};
    return forecast;
}

VH_INLINE HvsRise hvs_forecast_rise(HvsForecast forecast, uint32_t sum)
{
    if (hvs_binade(sum) == forecast.binade)
        return forecast.rises[0];
    if (hvs_binade(sum) == forecast.binade + 1)
        return forecast.rises[1];
    return hvs_rise(HVS_TOO_HIGH, HVS_TOO_HIGH);
}

#endif
