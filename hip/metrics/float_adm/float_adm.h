/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float ADM: what the CPU loop and the kernels share. */
#ifndef VH_METRICS_FLOAT_ADM_H
#define VH_METRICS_FLOAT_ADM_H

#include "metrics/common/adm/step.h"
#include "metrics/common/filters/float_source.h"
#include "metrics/common/sums/row_sums.h"

enum { FLOAT_ADM_ESTIMATES = 1 << 12 };

typedef struct FloatAdmGain {
    double limit;
    float narrow;
    bool is_float; /* `narrow` equals the limit */
} FloatAdmGain;

typedef struct FloatAdmArgs {
    AdmStep step;
    VhFloatForm form;
    float weights[ADM_BANDS];
    FloatAdmGain gain;
    const uint16_t *estimates;
    bool masking;
    float power;
    /* ADM_SUMS rows for each row of the crop. The terms are there only on a GPU. */
    VhRowSums rows;
} FloatAdmArgs;

typedef struct FloatAdmSumArgs {
    VhRowSums rows[ADM_SCALES];
} FloatAdmSumArgs;

enum { FLOAT_ADM_POWER_THREADS = 256 };

/* On a GPU, rows of terms start with zeros up to the crop, so that runs are aligned. */
VH_INLINE int float_adm_first_term(AdmBox crop)
{
    return crop.left / ADM_RUN * ADM_RUN;
}

/* The wavelet: Daubechies 2. */
VH_INLINE float float_adm_filter(bool high, float a, float b, float c, float d)
{
    const float p = 0.482962913144690F, q = 0.836516303737469F;
    const float r = 0.224143868041857F, s = -0.129409522550921F;
    return high ? s * a - r * b + q * c - p * d : p * a + q * b + r * c + s * d;
}

/* Whether the (horizontal, vertical) details of the two pictures are within one degree. */
VH_INLINE bool float_adm_aligned(float oh, float ov, float th, float tv)
{
    const float dot = oh * th + ov * tv;
    const float limit = ADM_ALIGNED_COSINE_SQUARED * (oh * oh + ov * ov) * (th * th + tv * tv);
    return (dot >= 0) & (dot * dot >= limit);
}

/* libvmaf's 1 / x: a 12-bit estimate and one Newton step. */
VH_INLINE float float_adm_reciprocal(float x, const uint16_t *estimates)
{
    const uint32_t bits = vh_float_bits(x);
    const uint32_t mantissa = estimates[(bits >> 11) % FLOAT_ADM_ESTIMATES];
    /* The mantissa's leading 1 lands in the exponent. */
    const float estimate = vh_bits_float((252U << 23) + (mantissa << 11) - (bits & 0xff800000));
    return estimate + estimate * (1 - x * estimate);
}

/* The part of the distorted detail that restores the original's, before any gain. */
VH_INLINE float float_adm_restore(float original, float distorted, const uint16_t *estimates)
{
    const float ratio = distorted * float_adm_reciprocal(original + 1e-30F, estimates);
    const float positive = VH_MAX(ratio, 0);
    return VH_MIN(positive, 1) * original;
}

/* Where the details are aligned, more of the distorted one counts as restored. */
VH_INLINE float float_adm_enhance(float restored, float distorted, FloatAdmGain gain, bool is_float)
{
    const float enhanced = is_float ? restored * gain.narrow : (float)(restored * gain.limit);
    return __builtin_fabsf(enhanced) > __builtin_fabsf(distorted) ? distorted : enhanced;
}

/*
 * A weighted part masks its neighbours by a 30th of its size, and its own place by a 15th. libvmaf
 * multiplies in doubles. Two floats for each factor round the same way, in all cases for the first
 * and nearly all for the second.
 */
#define FLOAT_ADM_REST(factor) ((float)((factor) - (float)(factor)))
#define FLOAT_ADM_30TH 0.0333333351
#define FLOAT_ADM_15TH 0.0666666701

/* a * b + c. For the two uses below, a double gives the same bits, and faster than libm does. */
VH_INLINE float float_adm_fused(float a, float b, float c)
{
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__NVPTX__) || defined(__AMDGCN__)
    return __builtin_fmaf(a, b, c);
#else
    return (float)((double)a * b + c);
#endif
}

VH_INLINE float float_adm_around(float size)
{
    return float_adm_fused(size, (float)FLOAT_ADM_30TH, size * FLOAT_ADM_REST(FLOAT_ADM_30TH));
}

VH_INLINE float float_adm_add_own(float sum, float size)
{
    const float term = size * (float)FLOAT_ADM_15TH;
    const float term_rest =
        float_adm_fused(size, (float)FLOAT_ADM_15TH, -term) + size * FLOAT_ADM_REST(FLOAT_ADM_15TH);
    const float larger = VH_MAX(sum, term), smaller = VH_MIN(sum, term), total = sum + term;
    return total + (smaller - (total - larger) + term_rest);
}

/* One band's mask. Each pointer is at the position's column in a row of float_adm_around. */
VH_INLINE float float_adm_mask(const float *above, const float *level, const float *below,
                               float size)
{
    const float before = above[-1] + above[0] + above[1] + level[-1];
    return float_adm_add_own(before, size) + level[1] + below[-1] + below[0] + below[1];
}

VH_INLINE float float_adm_visible(float size, float mask)
{
    const float visible = size - mask;
    return VH_MAX(visible, 0);
}

VH_INLINE float float_adm_cube(float size)
{
    return size * size * size;
}

/* size^power for any other power from 1 to 20, in doubles so that it rounds as libm's does. */
VH_INLINE float float_adm_power(float size, float power)
{
    /* size = 2^exponent * mantissa, with the mantissa within a factor of sqrt(2) of 1 */
    const int exponent = ((int32_t)vh_float_bits(size) - 0x3f3504f3) >> 23;
    const double mantissa = vh_bits_float(vh_float_bits(size) - ((uint32_t)exponent << 23));
    const double z = (mantissa - 1) / (mantissa + 1), ln2 = 0.6931471805599453;
    double series = 0;
#pragma unroll
    for (int n = 15; n > 0; n -= 2)
        series = series * (z * z) + 1.0 / n;

    const double log2_result = power * (exponent + z * series * (2 / ln2));
    const int whole = (int)(log2_result + 4096.5) - 4096;
    const double rest = (log2_result - whole) * ln2;
    double result = 1;
#pragma unroll
    for (int n = 11; n > 0; n--)
        result = 1 + result * rest * (1.0 / n);

    /* Two factors reach beyond both ends of a float's range. */
    const int clamped = vh_clamp(whole, -200, 200), half = clamped / 2;
    result *= vh_bits_float((uint32_t)(127 + half) << 23);
    result *= vh_bits_float((uint32_t)(127 + clamped - half) << 23);
    return size < 0x1p-126F ? 0 : (float)result;
}

#endif
