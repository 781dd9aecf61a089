/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float VIF: what the CPU loop and the kernels share. */
#ifndef VH_METRICS_FLOAT_VIF_H
#define VH_METRICS_FLOAT_VIF_H

#include "metrics/common/filters/float_filter.h"
#include "metrics/common/filters/resample.h"
#include "metrics/common/sums/term_pairs.h"

/* The five pictures that the window averages. */
enum { MOMENT_REF, MOMENT_DIS, MOMENT_REF_REF, MOMENT_DIS_DIS, MOMENT_REF_DIS, N_MOMENTS };

/* A GPU block has a thread for each column that it reads. A thread filters a run of samples. */
enum { FLOAT_VIF_THREADS = 128, FLOAT_VIF_RUN = 8, FLOAT_VIF_HALVE_WIDTH = 60 };

VH_INLINE int float_vif_block_width(int n_taps)
{
    return (FLOAT_VIF_THREADS - (n_taps - 1)) / FLOAT_VIF_RUN * FLOAT_VIF_RUN;
}

/* The variance of the eye's own noise. It is a double, which makes two divisions doubles too. */
typedef struct FloatVifNoise {
    double variance;
    float high, low; /* the nearest float, and the rest */
    float threshold; /* the least float that is not below it */
    float inverse;   /* for a power of two, else 0 */
    float flat_penalty;
} FloatVifNoise;

/* One scale of both pictures. */
typedef struct FloatVifScale {
    VhFloatSource reference, distorted;
    const float *taps;
    int n_taps;
    FloatVifNoise noise;
    float gain_limit;
    VhTermBand band; /* GPU only */
} FloatVifScale;

/* Resizes both pictures. */
typedef struct FloatVifResize {
    VhFloatSource reference, distorted;
    VhResampler resampler;
    float *out; /* the reference, then the distorted picture, as for vh_float_source */
} FloatVifResize;

VH_INLINE void float_vif_resize_at(const FloatVifResize *resize, int x, int y)
{
    const VhResampler resampler = resize->resampler;
    const ptrdiff_t stride = vh_float_stride(resampler.width);
    resize->out[y * stride + x] = vh_resample(&resize->reference, &resampler, x, y);
    resize->out[(resampler.height + y) * stride + x] =
        vh_resample(&resize->distorted, &resampler, x, y);
}

/* libvmaf's polynomial. It takes infinity and NaN, which a noise of 0 brings, for numbers. */
VH_INLINE float float_vif_log2(float value)
{
    const uint32_t bits = __builtin_isnan(value) ? 0x7fc00000 : vh_float_bits(value);
    const float t = vh_bits_float((bits & 0x7fffff) | 0x3f800000) - 1;
    float sum = (float)-0.012671635276421;
    sum = sum * t + (float)0.064841182402670;
    sum = sum * t + (float)-0.157048836463065;
    sum = sum * t + (float)0.257167726303123;
    sum = sum * t + (float)-0.353800560300520;
    sum = sum * t + (float)0.480131410397451;
    sum = sum * t + (float)-0.721314327952201;
    sum = sum * t + (float)1.442694803896991;
    return (float)((int)(bits >> 23) - 127) + sum * t;
}

VH_INLINE float float_vif_one_plus_snr(float signal, float distortion, const FloatVifNoise *noise)
{
    return (float)(1 + signal / (distortion + noise->variance));
}

/* What a + b lost when it was rounded to `sum`. Neither is negative. */
VH_INLINE float float_vif_rounding_of(float a, float b, float sum)
{
    return __builtin_fminf(a, b) - (sum - __builtin_fmaxf(a, b));
}

/*
 * The same bits from pairs of floats, for GPUs whose doubles are slow. The pair is good to about
 * 2^-44 of the result, so doubles are left with the results that lie within 2^-40 of a tie: about
 * one in 40,000. `distortion` is positive.
 */
VH_INLINE float float_vif_one_plus_snr_in_floats(float signal, float distortion,
                                                 const FloatVifNoise *noise)
{
    const float divisor = distortion + noise->high, inverse = 1 / divisor;
    const float divisor_low = float_vif_rounding_of(distortion, noise->high, divisor) + noise->low;
    const float ratio = signal * inverse;
    const float remainder = __builtin_fmaf(-ratio, divisor, signal) - ratio * divisor_low;
    const float sum = 1 + ratio;
    const float sum_low = float_vif_rounding_of(1, ratio, sum) + remainder * inverse;
    const float doubt = sum * 0x1p-40F, result = sum + (sum_low + doubt);
    if (__builtin_expect(result == sum + (sum_low - doubt), 1))
        return result;
    return float_vif_one_plus_snr(signal, distortion, noise);
}

/* The information that the distorted picture keeps at one sample, and that of the reference. */
VH_INLINE VhTermPair float_vif_terms(const float moments[N_MOMENTS], const FloatVifNoise *noise,
                                     float gain_limit, bool avoid_doubles)
{
    const float tiny = 1e-10F;
    const float ref_mean = moments[MOMENT_REF], dis_mean = moments[MOMENT_DIS];
    const float ref_spread = moments[MOMENT_REF_REF] - ref_mean * ref_mean;
    const float dis_spread = moments[MOMENT_DIS_DIS] - dis_mean * dis_mean;
    const float covariance = moments[MOMENT_REF_DIS] - ref_mean * dis_mean;
    const float ref_variance = ref_spread < tiny ? 0 : ref_spread;
    const float dis_variance = VH_MAX(dis_spread, 0);

    /* Without a gain nothing is kept, whatever the distortion. */
    const bool has_gain = (ref_spread >= tiny) & (dis_spread >= tiny) & (covariance >= 0);
    const float slope = covariance / (ref_variance + tiny);
    const float gain = has_gain ? VH_MIN(slope, gain_limit) : 0;
    const float distortion = VH_MAX(dis_variance - slope * covariance, tiny);
    const float signal = gain * gain * ref_variance;

    const float kept = avoid_doubles ? float_vif_one_plus_snr_in_floats(signal, distortion, noise)
                                     : float_vif_one_plus_snr(signal, distortion, noise);
    const float whole = noise->inverse != 0 ? 1 + ref_variance * noise->inverse
                                            : (float)(1 + ref_variance / noise->variance);
    const VhTermPair textured = {float_vif_log2(kept), float_vif_log2(whole)};
    const bool flat = ref_variance < noise->threshold;
    const VhTermPair terms = {flat ? 1 - dis_variance * noise->flat_penalty : textured.first,
                              flat ? 1 : textured.second};
    return terms;
}

#endif
