/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * SSIM in an 11x11 Gaussian window, on a pair of pictures and on shrunk copies of it: what the CPU
 * loops and the kernels of float_ssim and float_ms_ssim share. A variance is the small difference
 * of two large floats, so each rounding of libvmaf's shows in the score and is kept.
 */
#ifndef VH_METRICS_COMMON_SSIM_WINDOW_H
#define VH_METRICS_COMMON_SSIM_WINDOW_H

#include "metrics/common/exact_product.h"
#include "metrics/common/filters/float_source.h"
#include "metrics/common/sums/fixed_sum.h"

enum {
    VH_SSIM_TAPS = 11,
    VH_SSIM_MARGIN = VH_SSIM_TAPS - 1, /* only whole windows count */
    VH_SSIM_MAX_LEVELS = 5,
    VH_SSIM_THREADS = 128,  /* of a block, which takes as many columns */
    VH_SSIM_STAGE_ROWS = 8, /* that a block reads at a time */
    VH_SSIM_ROW_STEP = 4,   /* a shrunk plane has room for a multiple of this many rows */
};

/* A term is summed in these units, and raised by this much so that it is positive. */
#define VH_SSIM_UNIT 0x1p-44
#define VH_SSIM_RAISE 2

/* What the window averages: both pictures, their squares and their product. */
enum { VH_SSIM_R, VH_SSIM_D, VH_SSIM_RR, VH_SSIM_DD, VH_SSIM_RD, VH_SSIM_MOMENTS };

enum { VH_SSIM_INDEX, VH_SSIM_LUMINANCE, VH_SSIM_CONTRAST, VH_SSIM_STRUCTURE, VH_SSIM_TERMS };

typedef struct VhSsimLevel {
    int width, height;
    uint32_t start; /* of its two planes in the scratch buffer, in floats */
    int block_rows, first_block;
} VhSsimLevel;

/* Level 0 is the input. */
typedef struct VhSsimPyramid {
    int depth;
    int first_scored, n_levels;
    int n_blocks;
    VhSsimLevel levels[VH_SSIM_MAX_LEVELS];
} VhSsimPyramid;

typedef struct VhSsimSums {
    VhFixedSum of[VH_SSIM_TERMS];
} VhSsimSums;

typedef struct VhSsimArgs {
    VhPlane reference, distorted;
    const VhSsimPyramid *pyramid;
    float *scratch;
    VhSsimSums *sums;       /* by level */
    VhSsimSums *fused_sums; /* gets the same as `sums`, from a launch of one level; or NULL */
    int first_block;        /* of a launch that scores */
    int level;              /* to make by shrinking */
    int factor;             /* by which to shrink */
} VhSsimArgs;

VH_INLINE uint32_t vh_ssim_plane_size(const VhSsimLevel *level)
{
    return vh_float_stride(level->width) * VH_ALIGN_UP(level->height, VH_SSIM_ROW_STEP);
}

/* Side 0 is the reference, and 1 the distorted picture. */
VH_INLINE float *vh_ssim_plane(const VhSsimArgs *args, int level, int side)
{
    const VhSsimLevel *at = &args->pyramid->levels[level];
    return args->scratch + at->start + side * vh_ssim_plane_size(at);
}

VH_INLINE VhFloatSource vh_ssim_source(const VhSsimArgs *args, int level, int side)
{
    const VhSsimLevel *at = &args->pyramid->levels[level];
    if (level > 0)
        return vh_float_source(vh_ssim_plane(args, level, side), at->width, at->height);
    const VhPlane reference = args->reference, distorted = args->distorted;
    const VhPlane input = {side ? distorted.data : reference.data, at->width, at->height,
                           side ? distorted.stride : reference.stride};
    return vh_sample_source(input, args->pyramid->depth, 0);
}

/* The step of every filter here: a product that is rounded to a float, added to a double. */
VH_INLINE double vh_add_product(double sum, float value, float weight, bool may_be_negative)
{
#if defined(__NVPTX__) || defined(__AMDGCN__) || defined(VH_MOCK)
    /*
     * GPUs convert slowly. Moved to a double's places, a float's bits are its value times 2^-896,
     * and the addition undoes that factor exactly.
     */
    typedef uint32_t Words __attribute__((ext_vector_type(2)));
    const uint32_t bits = vh_float_bits(value * weight);
    const uint32_t with_sign = (uint32_t)((int32_t)bits >> 3) & ~(7U << 28);
    const Words moved = {bits << 29, may_be_negative ? with_sign : bits >> 3};
    return __builtin_fma(__builtin_bit_cast(double, moved), 0x1p896, sum);
#else
    (void)may_be_negative;
    return sum + (double)(value * weight);
#endif
}

VH_INLINE float vh_ssim_weight(int tap)
{
    VH_TABLE float by_distance[] = {0.266012F, 0.213006F, 0.109361F,
                                    0.036001F, 0.007599F, 0.001028F};
    return by_distance[__builtin_abs(tap - VH_SSIM_TAPS / 2)];
}

VH_INLINE void vh_ssim_moments(float reference, float distorted, float moments[VH_SSIM_MOMENTS])
{
    moments[VH_SSIM_R] = reference;
    moments[VH_SSIM_D] = distorted;
    moments[VH_SSIM_RR] = reference * reference;
    moments[VH_SSIM_DD] = distorted * distorted;
    moments[VH_SSIM_RD] = reference * distorted;
}

/* vh_to_fixed with the raise in the same addition. 2^18 terms fit in 64 bits. */
VH_INLINE uint64_t vh_ssim_fixed(double term)
{
    const double anchor = VH_SSIM_UNIT * 0x1p52;
    return vh_double_bits(term + (anchor + VH_SSIM_RAISE)) - vh_double_bits(anchor);
}

/* Adds the terms of one window, given its mean moments. */
VH_INLINE void vh_ssim_add_terms(const float means[VH_SSIM_MOMENTS], uint64_t sums[VH_SSIM_TERMS])
{
    const float c1 = (0.01F * 255) * (0.01F * 255);
    const float c2 = (0.03F * 255) * (0.03F * 255);
    const float r = means[VH_SSIM_R], d = means[VH_SSIM_D];
    const float r_variance = VH_MAX(means[VH_SSIM_RR] - r * r, 0);
    const float d_variance = VH_MAX(means[VH_SSIM_DD] - d * d, 0);
    const float deviations = __builtin_sqrtf(r_variance * d_variance);
    const float covariance = means[VH_SSIM_RD] - r * d;
    /* Where a picture is flat, a negative covariance is a rounding error. */
    const float shared = deviations > 0 ? covariance : VH_MAX(covariance, 0);

    const double luminance = vh_add_exact_product(c1, 2 * r, d) / (r * r + d * d + c1);
    const double contrast = ((double)(2 * deviations) + c2) / (r_variance + d_variance + c2);
    const double structure = (shared + c2 / 2) / (deviations + c2 / 2);
    sums[VH_SSIM_INDEX] += vh_ssim_fixed(luminance * contrast * structure);
    sums[VH_SSIM_LUMINANCE] += vh_ssim_fixed(luminance);
    sums[VH_SSIM_CONTRAST] += vh_ssim_fixed(contrast);
    sums[VH_SSIM_STRUCTURE] += vh_ssim_fixed(structure);
}

#endif
