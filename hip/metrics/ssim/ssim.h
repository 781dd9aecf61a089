/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * SSIM: what the CPU loop and the kernel share.
 *
 * The window's moments are exact integers. Samples outside the picture count as 0 and their taps
 * are left out of the window's weight. What is summed is each pixel's weight times 1 - SSIM, so
 * that equal pictures give exactly 1 and close ones lose no digits.
 */
#ifndef VH_METRICS_SSIM_H
#define VH_METRICS_SSIM_H

#include "metrics/common/sums/fixed_sum.h"

enum {
    SSIM_REACH = 4,
    SSIM_TAPS = 2 * SSIM_REACH + 1,
    SSIM_LINE_WEIGHT = 256, /* of all taps along one axis */
};

enum {
    SSIM_THREADS = 128, /* a column each */
    SSIM_TILE_WIDTH = SSIM_THREADS - 2 * SSIM_REACH,
    SSIM_TILE_HEIGHT = 32,
};

/* A pixel's loss is at most 2^17, so 2^14 of them fit a partial sum. */
#define SSIM_LOSS_UNIT 0x1p-32

/*
 * The images that are filtered. Each has 16 bits, so that it has 32 after both passes: above 8 bits
 * a sample, the products are split in two.
 */
enum {
    SSIM_REFERENCE,
    SSIM_DISTORTED,
    SSIM_PRODUCT,
    SSIM_SQUARED_ERROR,
    SSIM_PRODUCT_HIGH,
    SSIM_SQUARED_ERROR_HIGH,
    SSIM_MAX_CHANNELS,
};

/* SSIM's C1 and C2, for a window of weight 1. */
typedef struct SsimStabilisers {
    double mean, variance;
} SsimStabilisers;

/* See fast_loss.h. The rests are high words, and their low words are 0. */
typedef struct SsimFastStabilisers {
    double mean;
    int64_t variance;
    uint32_t rest, rest_less_one;
} SsimFastStabilisers;

typedef struct SsimArgs {
    VhPlane reference, distorted;
    SsimStabilisers stabilisers;
    VhFixedSum *loss;
    float *terms; /* each pixel's loss, or NULL */
    SsimFastStabilisers fast_stabilisers;
} SsimArgs;

VH_INLINE SsimStabilisers ssim_stabilisers(int depth)
{
    const double peak = (1 << depth) - 1;
    const SsimStabilisers stabilisers = {peak * peak * (0.01 * 0.01), peak * peak * (0.03 * 0.03)};
    return stabilisers;
}

VH_INLINE int ssim_channels(bool wide)
{
    return wide ? SSIM_MAX_CHANNELS : SSIM_PRODUCT_HIGH;
}

/* Before a product is split. */
VH_INLINE uint32_t ssim_whole_channel(int channel, uint32_t reference, uint32_t distorted)
{
    if (channel < SSIM_PRODUCT)
        return channel == SSIM_REFERENCE ? reference : distorted;
    const uint32_t error = reference - distorted;
    const bool is_product = channel == SSIM_PRODUCT || channel == SSIM_PRODUCT_HIGH;
    return is_product ? reference * distorted : error * error;
}

VH_INLINE uint32_t ssim_channel(int channel, uint32_t reference, uint32_t distorted, bool wide)
{
    const uint32_t whole = ssim_whole_channel(channel, reference, distorted);
    if (channel >= SSIM_PRODUCT_HIGH)
        return whole >> 16;
    return wide ? whole & 0xffff : whole;
}

/* A Gaussian of deviation 1.5. */
VH_INLINE uint32_t ssim_filter(const uint32_t at[SSIM_TAPS])
{
    return 2 * (at[0] + at[8]) + 9 * (at[1] + at[7]) + 28 * (at[2] + at[6]) + 55 * (at[3] + at[5]) +
           68 * at[4];
}

/* The taps around `at` that fall inside a line of `size` samples. */
VH_INLINE uint32_t ssim_line_weight(int at, int size)
{
    uint32_t inside[SSIM_TAPS];
#pragma unroll
    for (int tap = 0; tap < SSIM_TAPS; tap++)
        inside[tap] = (unsigned)(at + tap - SSIM_REACH) < (unsigned)size;
    return ssim_filter(inside);
}

VH_INLINE uint64_t ssim_second_moment(const uint32_t sums[SSIM_MAX_CHANNELS], int channel,
                                      bool wide)
{
    const uint64_t high = wide ? sums[channel + SSIM_PRODUCT_HIGH - SSIM_PRODUCT] : 0;
    return sums[channel] + (high << 16);
}

/* In SSIM_LOSS_UNIT, from the filtered channels. Every factor is SSIM's times the weight squared.
 */
VH_INLINE uint64_t ssim_loss(const uint32_t sums[SSIM_MAX_CHANNELS], double weight,
                             SsimStabilisers stabilisers, bool wide)
{
    const double reference = vh_small_to_double(sums[SSIM_REFERENCE]);
    const double distorted = vh_small_to_double(sums[SSIM_DISTORTED]);
    const double product = vh_small_to_double(ssim_second_moment(sums, SSIM_PRODUCT, wide));
    const double squared_error =
        vh_small_to_double(ssim_second_moment(sums, SSIM_SQUARED_ERROR, wide));

    const double twice_means = 2 * reference * distorted;
    const double luminance = twice_means + stabilisers.mean * (weight * weight);
    const double structure =
        product * (2 * weight) - twice_means + stabilisers.variance * (weight * weight);
    /* Each denominator is its numerator plus something that is not negative. */
    const double squared_bias = (reference - distorted) * (reference - distorted);
    const double error_variance = squared_error * weight - squared_bias;
    const double similarity =
        luminance * structure / ((luminance + squared_bias) * (structure + error_variance));
    return vh_to_fixed(weight - weight * similarity, SSIM_LOSS_UNIT);
}

VH_INLINE void ssim_store_term(const SsimArgs *args, int x, int y, uint64_t loss)
{
    args->terms[(ptrdiff_t)y * args->reference.width + x] = (float)(int64_t)loss;
}

#endif
