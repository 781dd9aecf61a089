/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* VIF on a GPU: from the variances of a thread's pixels to a scale's sums. */
#ifndef VH_METRICS_VIF_SUMS_KERNEL_H
#define VH_METRICS_VIF_SUMS_KERNEL_H

#include "metrics/common/estimates.h"
#include "metrics/common/registers.h"
#include "metrics/vif/fast_split.h"

struct alignas(16) LogTable {
    int16_t at[VIF_LOG_ENTRIES];
};

/* A barrier must follow. */
template <int THREADS> VH_DEVICE void load_logs(const VifArgs &args, LogTable &logs)
{
    using Piece = VhVector<uint32_t, 4>;
#pragma unroll
    for (unsigned i = 0; i < sizeof logs / sizeof(Piece); i += THREADS)
        ((Piece *)logs.at)[i + threadIdx.x] = ((const Piece *)args.log_table)[i + threadIdx.x];
}

VH_DEVICE int logarithm(const LogTable &logs, int value)
{
#ifdef __NVPTX__
    /*
     * It can truncate a float. Clang 19 turns the builtin for that into a conversion that rounds.
     */
    float cut;
    asm("cvt.rz.f32.s32 %0, %1;" : "=f"(cut) : "r"(value));
    const uint32_t bits = vh_float_bits(cut);
    const uint32_t offset = bits >> (7 + VIF_LOG_RUN_BITS) & (sizeof logs - sizeof logs.at[0]);
    return (int)VIF_LOG_OF_KEY(bits >> 8, *(const int16_t *)((const char *)logs.at + offset));
#else
    return vif_log(logs.at, value);
#endif
}

/* 32 bits are enough for the logarithms of a thread's few pixels. */
struct Sums {
    uint32_t kept, kept_without_gain, offered;
    uint64_t flat; /* the flat pixels' variances, and FLAT_PIXEL for each */
};
constexpr uint64_t FLAT_PIXEL = 1ULL << 48;

struct Kept {
    int with_limit, without_gain;
};

/* values[index], without the variable index that would move them to memory. */
VH_DEVICE int pick(const int (&values)[VIF_RUN], int index)
{
    int picked = 0;
#pragma unroll
    for (int i = 0; i < VIF_RUN; i++)
        picked |= i == index ? values[i] : 0;
    return picked;
}

/* Rarely needed, so it is a loop. */
VH_DEVICE Kept kept_in_doubles(const LogTable &logs, double gain_limit, const VifPixels &pixels)
{
    Kept kept = {};
#pragma unroll 1
    for (int i = 0; i < VIF_RUN; i++) {
        const VifVariances v = {pick(pixels.reference, i), pick(pixels.distorted, i),
                                pick(pixels.shared, i)};
        const auto information = [&](VifSplit split) {
            const int noise = split.residual + VIF_NOISE;
            return logarithm(logs, split.signal + noise) - logarithm(logs, noise);
        };
        kept.with_limit += information(vif_split(v, gain_limit));
        kept.without_gain += information(vif_split(v, 1));
    }
    return kept;
}

/* Such a pixel will pass for a flat one that adds nothing but its count. */
template <typename Test> VH_DEVICE void leave_out(VifPixels &pixels, Sums &sums, Test is_outside)
{
#pragma unroll
    for (int i = 0; i < VIF_RUN; i++) {
        const bool outside = is_outside(i);
        pixels.reference[i] = outside ? 0 : pixels.reference[i];
        pixels.distorted[i] = outside ? 0 : pixels.distorted[i];
        sums.flat -= outside ? FLAT_PIXEL : 0;
    }
}

/* Adds the flat pixels, and sets their reference variance to 0. Returns whether others are left. */
VH_DEVICE bool add_flat(VifPixels &pixels, Sums &sums)
{
    int any_textured = 0;
#pragma unroll
    for (int i = 0; i < VIF_RUN; i++) {
        const bool is_flat = pixels.reference[i] < VIF_NOISE;
        pixels.distorted[i] = VH_MAX(pixels.distorted[i], 0);
        sums.flat += is_flat ? FLAT_PIXEL + (uint32_t)pixels.distorted[i] : 0;
        pixels.reference[i] = is_flat ? 0 : pixels.reference[i];
        any_textured |= pixels.reference[i];
    }
    sums.flat = vh_right_now(sums.flat);
    return any_textured;
}

/* A pixel whose reference variance is 0 adds nothing. */
VH_DEVICE void add_textured(const VifArgs &args, const LogTable &logs, VifPixels pixels, Sums &sums)
{
    int signals[VIF_RUN], noises[VIF_RUN], noise_logs = 0;
    bool is_known = true;
#pragma unroll
    for (int i = 0; i < VIF_RUN; i++) {
        sums.offered += logarithm(logs, pixels.reference[i] + VIF_NOISE) - VIF_LOG_NOISE;
        const bool is_kept = VH_MIN(pixels.reference[i], pixels.distorted[i]) > 0;
        pixels.shared[i] = is_kept ? VH_MAX(pixels.shared[i], 0) : 0;
        const VifVariances v = {VH_MAX(pixels.reference[i], VIF_NOISE), pixels.distorted[i],
                                pixels.shared[i]};
        VifSplit split;
        is_known &= vif_fast_split(v, vh_rough_reciprocal((float)v.reference), args.fast_gain_limit,
                                   &split);
        signals[i] = split.signal;
        noises[i] = split.residual + VIF_NOISE;
        noise_logs += logarithm(logs, noises[i]);
    }
    Kept kept = {-noise_logs, -noise_logs};
    if (args.limits & VIF_ABOVE_ONE) {
#pragma unroll
        for (int i = 0; i < VIF_RUN; i++)
            kept.with_limit += logarithm(logs, signals[i] + noises[i]);
    }
    if (args.limits & VIF_ONE) {
#pragma unroll
        for (int i = 0; i < VIF_RUN; i++)
            kept.without_gain +=
                logarithm(logs, vif_without_gain(signals[i], pixels.reference[i]) + noises[i]);
    }
    if (__builtin_expect(!is_known, 0))
        kept = kept_in_doubles(logs, args.gain_limit, pixels);
    sums.kept += kept.with_limit;
    sums.kept_without_gain += kept.without_gain;
}

/* All threads of the block must call it. */
template <int THREADS> VH_DEVICE void add_up(const VifArgs &args, const Sums &sums)
{
    uint64_t totals[VIF_SUMS] = {args.limits & VIF_ABOVE_ONE ? sums.kept : sums.kept_without_gain,
                                 sums.offered, sums.flat % FLAT_PIXEL, sums.flat / FLAT_PIXEL};
    if (args.sums)
        vh_block_add<THREADS>(args.sums, totals);
    totals[VIF_KEPT] = sums.kept_without_gain;
    if (args.sums_without_gain)
        vh_block_add<THREADS>(args.sums_without_gain, totals);
}

#endif
