/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS: from a pair of 8x8 blocks to their 64 weighted, masked, squared errors. */
#ifndef VH_METRICS_PSNR_HVS_BLOCK_H
#define VH_METRICS_PSNR_HVS_BLOCK_H

#include "metrics/psnr_hvs/lanes.h"

/* Neighbouring blocks share a row or a column. */
enum { HVS_BLOCK_STEP = 7 };

/* A weight is the same for frequencies (u, v) and (v, u), so only a triangle is kept. */
enum { HVS_WEIGHTS = HVS_SIDE * (HVS_SIDE + 1) / 2 };

typedef struct __attribute__((aligned(16))) HvsWeights {
    float sensitivity[HVS_WEIGHTS], masking[HVS_WEIGHTS];
} HvsWeights;

/* What is known of a pair of blocks. It starts as zeros and takes one picture after the other. */
typedef struct HvsPair {
    HvsFloats difference[HVS_TERMS]; /* of the coefficients */
    HvsFloats masking_energy;        /* the larger of the two */
} HvsPair;

VH_INLINE int hvs_blocks_along(int samples)
{
    return (samples - 1) / HVS_BLOCK_STEP;
}

VH_INLINE int hvs_weight_index(int coefficient)
{
    const int u = coefficient % HVS_SIDE, v = coefficient / HVS_SIDE;
    return VH_MAX(u, v) * (VH_MAX(u, v) + 1) / 2 + VH_MIN(u, v);
}

VH_INLINE HvsInts hvs_times_q15(HvsInts value, int factor)
{
    return (value * factor + (1 << 14)) >> 15;
}

/* A rotation as three shears. `sign` is its direction. */
VH_INLINE void hvs_rotate(HvsInts *a, HvsInts *b, int sign, int tangent, int sine)
{
    *a += sign * hvs_times_q15(*b, tangent);
    *b -= sign * hvs_times_q15(*a, sine);
    *a += sign * hvs_times_q15(*b, tangent);
}

/* Daala's reversible 8-point DCT, in place. Each rounding is part of the metric. */
VH_INLINE void hvs_transform_line(HvsInts *line, ptrdiff_t step)
{
    const HvsInts gap07 = line[0] - line[7 * step], sum16 = line[step] + line[6 * step];
    const HvsInts gap25 = line[2 * step] - line[5 * step], sum34 = line[3 * step] + line[4 * step];
    HvsInts out[HVS_SIDE];

    out[0] = line[0] - gap07 / 2 + sum34 / 2;
    out[6] = out[0] - sum34;
    out[2] = sum16 / 2 - (line[2 * step] - gap25 / 2);
    out[4] = out[2] - sum16;
    hvs_rotate(&out[0], &out[4], -1, 13573, 23170);
    hvs_rotate(&out[6], &out[2], -1, 21895, 30274);

    const HvsInts half_gap61 = line[6 * step] - sum16 / 2;
    const HvsInts sheared = gap25 + hvs_times_q15(half_gap61, 19195);
    const HvsInts inner = half_gap61 + hvs_times_q15(sheared, 23170);
    out[7] = inner / 2 - (sum34 / 2 - line[4 * step]);
    out[5] = inner - out[7];
    out[3] = gap07 / 2 - (sheared - hvs_times_q15(inner, 29956));
    out[1] = gap07 - out[3];
    hvs_rotate(&out[7], &out[1], 1, 3227, 6393);
    hvs_rotate(&out[5], &out[3], 1, 9940, 18205);

#pragma unroll
    for (int i = 0; i < HVS_SIDE; i++)
        line[i * step] = out[i];
}

/* Numbered down, then across: the order in which their variances are added. */
VH_INLINE int hvs_quarter_of(int sample)
{
    return sample / (HVS_TERMS / 2) + sample % HVS_SIDE / (HVS_SIDE / 2) * 2;
}

/* The variance within the quarters over that of the whole: low at an edge, which masks little. */
VH_INLINE HvsFloats hvs_texture_share(const HvsInts samples[HVS_TERMS])
{
    HvsInts sums[4] = {{0}};
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++)
        sums[hvs_quarter_of(i)] += samples[i];
    const HvsFloats mean = hvs_floats(sums[0] + sums[1] + sums[2] + sums[3]) / 64.0F;

    HvsFloats whole = {0}, quarters[4] = {{0}};
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++) {
        const int quarter = hvs_quarter_of(i);
        const HvsFloats from_mean = hvs_floats(samples[i]) - mean;
        const HvsFloats from_quarter = hvs_floats(samples[i]) - hvs_floats(sums[quarter]) / 16.0F;
        whole += from_mean * from_mean;
        quarters[quarter] += from_quarter * from_quarter;
    }
    HvsFloats within = {0};
#pragma unroll
    for (int quarter = 0; quarter < 4; quarter++)
        within += quarters[quarter] * (16.0F / 15);
    /* Only a flat block is below the floor, and its share is 0. */
    return within / hvs_at_least(whole * (64.0F / 63), hvs_splat(0.5F));
}

/* Overwrites `block`, which comes as samples, with its coefficients. */
VH_INLINE void hvs_take_block(HvsPair *pair, HvsInts block[HVS_TERMS], const HvsWeights *weights)
{
    const HvsFloats texture_share = hvs_texture_share(block);
#pragma unroll
    for (int column = 0; column < HVS_SIDE; column++)
        hvs_transform_line(&block[column], HVS_SIDE);

    HvsFloats energy = {0};
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++) {
        if (i % HVS_SIDE == 0)
            hvs_transform_line(&block[i], 1);
        const HvsFloats coefficient = hvs_floats(block[i]);
        if (i > 0)
            energy += coefficient * coefficient * weights->masking[hvs_weight_index(i)];
        pair->difference[i] = coefficient - pair->difference[i];
    }
    pair->masking_energy = hvs_at_least(energy * texture_share, pair->masking_energy);
}

/* Returns the sum of the terms, in no particular order. */
VH_INLINE HvsFloats hvs_terms(const HvsPair *pair, const HvsWeights *weights,
                              HvsFloats terms[HVS_TERMS])
{
    const HvsFloats mask = hvs_sqrt(pair->masking_energy) / 32.0F;
    HvsFloats unseen[HVS_WEIGHTS] = {{0}}, sums[2] = {{0}};
#pragma unroll
    for (int w = 1; w < HVS_WEIGHTS; w++)
        unseen[w] = mask / weights->masking[w];
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++) {
        const int w = hvs_weight_index(i);
        const HvsFloats error = __builtin_elementwise_abs(pair->difference[i]);
        const HvsFloats seen =
            hvs_at_least(error - unseen[w], hvs_splat(0)) * weights->sensitivity[w];
        terms[i] = seen * seen;
        sums[i % 2] += terms[i];
    }
    return sums[0] + sums[1];
}

#endif
