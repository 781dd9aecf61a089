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

VH_INLINE int hvs_blocks_along(int samples)
{
    return (samples - 1) / HVS_BLOCK_STEP;
}

VH_INLINE int hvs_weight_index(int coefficient)
{
    const int u = coefficient % HVS_SIDE, v = coefficient / HVS_SIDE;
    return VH_MAX(u, v) * (VH_MAX(u, v) + 1) / 2 + VH_MIN(u, v);
}

/* A rotation as three shears. `sign` is its direction. */
VH_INLINE void hvs_rotate(HvsPairs *a, HvsPairs *b, int16_t sign, int16_t tangent, int16_t sine)
{
    *a += sign * hvs_times_q15(*b, tangent);
    *b -= sign * hvs_times_q15(*a, sine);
    *a += sign * hvs_times_q15(*b, tangent);
}

/* Daala's reversible 8-point DCT, in place. Each rounding is part of the metric. */
VH_INLINE void hvs_transform_line(HvsPairs *line, ptrdiff_t step)
{
    const HvsPairs gap07 = line[0] - line[7 * step], sum16 = line[step] + line[6 * step];
    const HvsPairs gap25 = line[2 * step] - line[5 * step], sum34 = line[3 * step] + line[4 * step];
    HvsPairs out[HVS_SIDE];

    out[0] = line[0] - gap07 / 2 + sum34 / 2;
    out[6] = out[0] - sum34;
    out[2] = sum16 / 2 - (line[2 * step] - gap25 / 2);
    out[4] = out[2] - sum16;
    hvs_rotate(&out[0], &out[4], -1, 13573, 23170);
    hvs_rotate(&out[6], &out[2], -1, 21895, 30274);

    const HvsPairs half_gap61 = line[6 * step] - sum16 / 2;
    const HvsPairs sheared = gap25 + hvs_times_q15(half_gap61, 19195);
    const HvsPairs inner = half_gap61 + hvs_times_q15(sheared, 23170);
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
VH_INLINE void hvs_texture_shares(const HvsPairs samples[HVS_TERMS], HvsFloats shares[2])
{
    HvsPairs half_sums[2][4] = {{{0}}}; /* a whole quarter would not fit */
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++)
        half_sums[i % 2][hvs_quarter_of(i)] += samples[i];

#pragma unroll
    for (int picture = 0; picture < 2; picture++) {
        HvsFloats means[4], whole = {0}, quarters[4] = {hvs_splat(0)}, within = {0};
        for (int q = 0; q < 4; q++)
            means[q] =
                (hvs_picture(half_sums[0][q], picture) + hvs_picture(half_sums[1][q], picture)) /
                16.0F;
        const HvsFloats mean = (means[0] + means[1] + means[2] + means[3]) / 4.0F;
#pragma unroll
        for (int i = 0; i < HVS_TERMS; i++) {
            const int q = hvs_quarter_of(i);
            const HvsFloats sample = hvs_picture(samples[i], picture);
            whole += (sample - mean) * (sample - mean);
            quarters[q] += (sample - means[q]) * (sample - means[q]);
        }
        for (int q = 0; q < 4; q++)
            within += quarters[q] * (16.0F / 15);
        /* Only a flat block is below the floor, and its share is 0. */
        shares[picture] = within / hvs_at_least(whole * (64.0F / 63), hvs_splat(0.5F));
    }
}

VH_INLINE void hvs_transform(HvsPairs block[HVS_TERMS])
{
#pragma unroll
    for (int column = 0; column < HVS_SIDE; column++)
        hvs_transform_line(&block[column], HVS_SIDE);
#pragma unroll
    for (int row = 0; row < HVS_TERMS; row += HVS_SIDE)
        hvs_transform_line(&block[row], 1);
}

/* The size of the error in each coefficient. Returns the masking strength of the busier block. */
VH_INLINE HvsFloats hvs_compare(const HvsPairs coefficients[HVS_TERMS], const HvsFloats shares[2],
                                const HvsWeights *weights, HvsFloats errors[HVS_TERMS])
{
    HvsFloats energies[2] = {hvs_splat(0)};
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++) {
        const HvsFloats first = hvs_picture(coefficients[i], 0),
                        second = hvs_picture(coefficients[i], 1);
        errors[i] = __builtin_elementwise_abs(first - second);
        if (i == 0)
            continue;
        energies[0] += first * first * weights->masking[hvs_weight_index(i)];
        energies[1] += second * second * weights->masking[hvs_weight_index(i)];
    }
    return hvs_sqrt(hvs_at_least(energies[0] * shares[0], energies[1] * shares[1])) / 32.0F;
}

/* Overwrites the samples. Returns the sum of the even terms plus that of the odd ones. */
VH_INLINE HvsFloats hvs_terms(HvsPairs samples[HVS_TERMS], const HvsWeights *weights,
                              HvsFloats terms[HVS_TERMS])
{
    HvsFloats shares[2], errors[HVS_TERMS], unseen[HVS_WEIGHTS], sums[2] = {hvs_splat(0)};
    hvs_texture_shares(samples, shares);
    hvs_transform(samples);
    const HvsFloats mask = hvs_compare(samples, shares, weights, errors);
    unseen[0] = hvs_splat(0); /* nothing masks the mean */
#pragma unroll
    for (int w = 1; w < HVS_WEIGHTS; w++)
        unseen[w] = mask / weights->masking[w];
#pragma unroll
    for (int i = 0; i < HVS_TERMS; i++) {
        const int w = hvs_weight_index(i);
        const HvsFloats seen =
            hvs_at_least(errors[i] - unseen[w], hvs_splat(0)) * weights->sensitivity[w];
        terms[i] = seen * seen;
        sums[i % 2] += terms[i];
    }
    return sums[0] + sums[1];
}

#endif
