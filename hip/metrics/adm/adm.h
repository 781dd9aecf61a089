/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Integer ADM: what the CPU loop and the kernel share. Scale 0, the `fine` one, has 16-bit bands
 * and the others 32-bit ones. Extreme pictures overflow libvmaf's masking, and so they do here.
 */
#ifndef VH_METRICS_ADM_H
#define VH_METRICS_ADM_H

#include "metrics/common/adm/step.h"

typedef struct AdmGain {
    double limit;
    uint32_t whole;      /* the limit if it is a whole number, else 0 */
    uint32_t saturating; /* a magnitude that `whole` takes just beyond any 32-bit detail */
} AdmGain;

/* The fixed-point formats of one scale. */
typedef struct AdmFormat {
    int depth;        /* of the pictures */
    int across_shift; /* after the wavelet's second pass */
    uint32_t weight[ADM_BANDS];
    int cube_shift[ADM_BANDS];
    int original_square_shift, original_cube_shift;
} AdmFormat;

typedef struct AdmArgs {
    AdmStep step;
    AdmFormat format;
    AdmGain gain;
    int n_parts;          /* 1 leaves out the sums of ADM_ADDED */
    uint64_t *sums;       /* ADM_SUMS for each row of the crop, which libvmaf rounds one by one */
    float *terms;         /* the detail that is lost at each position of the crop, or NULL */
    uint64_t *fused_sums; /* the sums again for a gain limit of 1, or NULL */
} AdmArgs;

/* What a kernel computes besides its own sums. */
typedef enum AdmExtra { ADM_ALONE, ADM_WITH_MAP, ADM_FUSED, ADM_EXTRAS } AdmExtra;

VH_INLINE AdmGain adm_gain(double limit)
{
    const uint32_t whole = (uint32_t)limit;
    const AdmGain gain = {limit, whole == limit ? whole : 0, INT32_MAX / whole + 1};
    return gain;
}

VH_INLINE uint32_t adm_half(int shift)
{
    return 1U << shift >> 1;
}

VH_INLINE uint32_t adm_magnitude(int32_t value)
{
    return value < 0 ? -(uint32_t)value : (uint32_t)value;
}

/* The wavelet: Daubechies 2, times 2^15. */

VH_INLINE int32_t adm_tap(bool high, int tap)
{
    const int32_t taps[2][ADM_TAPS] = {{15826, 27411, 7345, -4240}, {-4240, -7345, 27411, -15826}};
    return taps[high][tap];
}

enum { ADM_LOW_GAIN = 46342 }; /* the sum of the low taps; the high ones add up to 0 */

/* The lower 16 bits, less 2^15. */
VH_INLINE int32_t adm_centred_half(int32_t value)
{
    return (int16_t)(value ^ 0x8000);
}

/* For 16-bit inputs. */
VH_INLINE int32_t adm_filter(bool high, int32_t a, int32_t b, int32_t c, int32_t d, uint32_t bias,
                             int shift)
{
    return (int32_t)(bias + (uint32_t)a * adm_tap(high, 0) + (uint32_t)b * adm_tap(high, 1) +
                     (uint32_t)c * adm_tap(high, 2) + (uint32_t)d * adm_tap(high, 3)) >>
           shift;
}

/* For 32-bit inputs and a shift of at most 16. Filtering their halves apart needs no 64 bits. */
VH_INLINE int32_t adm_filter_wide(bool high, int32_t a, int32_t b, int32_t c, int32_t d, int shift)
{
    const uint32_t tap_sum = high ? 0 : ADM_LOW_GAIN;
    const uint32_t upper =
        (uint32_t)adm_filter(high, a >> 16, b >> 16, c >> 16, d >> 16, tap_sum / 2, 0);
    const int32_t lower =
        adm_filter(high, adm_centred_half(a), adm_centred_half(b), adm_centred_half(c),
                   adm_centred_half(d), adm_half(shift), shift);
    return (int32_t)((upper << (16 - shift)) + (uint32_t)lower);
}

/* What a scale reads. */
typedef enum AdmSource {
    ADM_FROM_8_BITS,
    ADM_FROM_16_BITS,
    ADM_FROM_FINE,
    ADM_FROM_COARSE
} AdmSource;

VH_INLINE bool adm_is_fine(AdmSource source)
{
    return source <= ADM_FROM_16_BITS;
}

/* Rounds, and centres a picture's samples on 0. */
VH_INLINE uint32_t adm_picture_bias(bool high, int depth)
{
    return adm_half(depth) * (high ? 1 : 1 - ADM_LOW_GAIN);
}

VH_INLINE int32_t adm_down(AdmSource source, int depth, bool high, int32_t a, int32_t b, int32_t c,
                           int32_t d)
{
    if (source == ADM_FROM_COARSE)
        return adm_filter_wide(high, a, b, c, d, 16);
    if (source == ADM_FROM_FINE)
        return adm_filter(high, a, b, c, d, 0, 0);
    const int shift = source == ADM_FROM_8_BITS ? 8 : depth;
    return adm_filter(high, a, b, c, d, adm_picture_bias(high, shift), shift);
}

VH_INLINE int32_t adm_across(bool fine, int shift, bool high, int32_t a, int32_t b, int32_t c,
                             int32_t d)
{
    return fine ? adm_filter(high, a, b, c, d, adm_half(16), 16)
                : adm_filter_wide(high, a, b, c, d, shift);
}

/*
 * Where the (horizontal, vertical) details of the two pictures point the same way, to within one
 * degree, the distorted picture has only changed the contrast.
 */

VH_INLINE bool adm_aligned(int64_t oh, int64_t ov, int64_t th, int64_t tv)
{
    const double dot = (float)(int64_t)((uint64_t)(oh * th) + (uint64_t)(ov * tv));
    const double original = (float)((uint64_t)(oh * oh) + (uint64_t)(ov * ov));
    const double distorted = (float)((uint64_t)(th * th) + (uint64_t)(tv * tv));
    return dot >= 0 && dot * dot >= ADM_ALIGNED_COSINE_SQUARED * original * distorted;
}

enum { ADM_APART, ADM_UNSURE, ADM_ALIGNED };
#define ADM_SURE_TANGENT 0.017443F
#define ADM_UNSURE_TANGENT 0.017467F

/*
 * The same from the tangent, without doubles. The roundings in adm_aligned move its limit,
 * 0.0174549, by less than 0.05%; those here by far less.
 */
VH_INLINE int adm_screen_angle(float oh, float ov, float th, float tv)
{
    const float dot = oh * th + ov * tv, cross = __builtin_fabsf(oh * tv - ov * th);
    return (cross <= dot * ADM_SURE_TANGENT) + (cross <= dot * ADM_UNSURE_TANGENT);
}

/* 2^30 / divisor, rounded down, for 1 to 2^15. */
VH_INLINE uint32_t adm_reciprocal(int32_t divisor)
{
#if defined(__NVPTX__) || defined(__AMDGCN__)
    return (1U << 30) / (uint32_t)divisor;
#else /* where integer division does not vectorise */
    return (uint32_t)(int32_t)(0x1p30 / divisor);
#endif
}

/* part / whole in 15 bits and at most 1, from the 15 leading bits of `whole`. */
VH_INLINE uint32_t adm_ratio(uint32_t part, uint32_t whole)
{
    const int exponent = (int)(vh_float_bits((float)(int32_t)(whole >> 15)) >> 23);
    const int shift = VH_MAX(exponent - 126, 0);
    const int32_t divisor = (int32_t)((whole + adm_half(shift)) >> shift);
    const uint32_t bounded = VH_MIN(part, 2 * whole);
    const uint64_t product = (uint64_t)adm_reciprocal(VH_MAX(divisor, 1)) * bounded;
    const uint32_t ratio = ((uint32_t)(product >> (14 + shift)) + 1) >> 1;
    return VH_MIN(ratio, 1U << 15);
}

/* The part of the distorted detail that restores the original's, before any gain. */
VH_INLINE int32_t adm_restore(int32_t original, int32_t distorted)
{
    const uint32_t agreeing = (original ^ distorted) < 0 ? 0 : adm_magnitude(distorted);
    const uint32_t ratio = adm_ratio(agreeing, adm_magnitude(original));
    /* ratio * original, rounded, in two halves that each fit 32 bits */
    return (int32_t)(ratio * (uint32_t)(original >> 15) +
                     ((ratio * (original & 0x7fff) + adm_half(15)) >> 15));
}

/* Where the details are aligned, more of the distorted one counts as restored. */
VH_INLINE int32_t adm_enhance(int32_t restored, int32_t distorted, AdmGain gain, bool whole_gain)
{
    const uint32_t size = adm_magnitude(restored), most = adm_magnitude(distorted);
    uint32_t enhanced = VH_MIN(size, gain.saturating) * gain.whole;
    if (!whole_gain)
        enhanced =
            (uint32_t)(int32_t)VH_MIN(__builtin_fabs((double)restored) * gain.limit, INT32_MAX);
    enhanced = VH_MIN(enhanced, most);
    return (int32_t)(restored < 0 ? -enhanced : enhanced);
}

/*
 * Up to this magnitude of the original, dividing by it and multiplying again is off by less than
 * a half. Only pictures made for the purpose exceed it at the fine scale.
 */
enum { ADM_SMALL = 1 << 14 };

/* Both steps for a small original. `gain` is the whole limit where aligned, else 1. */
VH_INLINE int32_t adm_restore_small(int32_t original, int32_t distorted, int32_t gain)
{
    const int32_t bound = original * gain;
    const int32_t least = VH_MIN(bound, 0), most = VH_MAX(bound, 0);
    distorted = VH_MAX(distorted, least);
    return VH_MIN(distorted, most);
}

/* A part of one band, weighted by contrast sensitivity. */
typedef struct AdmWeighted {
    uint32_t size;
    uint32_t around, here; /* how much it masks the other part: a 30th and a 15th of it */
} AdmWeighted;

enum { ADM_FINE_30TH = 4369, ADM_FINE_15TH = 8738 };
enum { ADM_COARSE_30TH = 143165577, ADM_COARSE_15TH = 286331153 };

VH_INLINE AdmWeighted adm_weigh(bool fine, int band, uint32_t weight, int32_t part)
{
    AdmWeighted out;
    if (fine) {
        const uint32_t product = weight * (uint32_t)part;
        const uint32_t size =
            adm_magnitude((int16_t)(band == ADM_DIAGONAL ? (int32_t)(product + 65535) >> 17
                                                         : (int32_t)(product + 16384) >> 15));
        out.size = adm_magnitude((int32_t)product);
        out.around = (uint32_t)(int16_t)((ADM_FINE_30TH * size + 2048) >> 12);
        out.here = (uint32_t)(int16_t)((ADM_FINE_15TH * size + 2048) >> 12);
    } else {
        const uint64_t product = (uint64_t)weight * (uint32_t)part + adm_half(28);
        out.size =
            adm_magnitude((int32_t)((uint32_t)(product >> 28) - (part < 0 ? weight << 4 : 0)));
        /* libvmaf's rounding term has overflowed to minus a half. */
        out.around = (uint32_t)(((uint64_t)out.size * ADM_COARSE_30TH - (1U << 31)) >> 32);
        out.here = (uint32_t)(((uint64_t)out.size * ADM_COARSE_15TH - (1U << 31)) >> 32);
    }
    return out;
}

VH_INLINE int adm_mask_shift(bool fine, int band)
{
    return fine ? (band == ADM_DIAGONAL ? 12 : 10) : 0;
}

/* What the mask leaves of a weighted part. */
VH_INLINE int32_t adm_visible(bool fine, int band, uint32_t size, uint32_t mask)
{
    const int32_t visible = (int32_t)(size - (mask << adm_mask_shift(fine, band)));
    return VH_MAX(visible, 0);
}

VH_INLINE int adm_square_shift(bool fine, int band)
{
    return fine && band != ADM_DIAGONAL ? 29 : 30;
}

VH_INLINE uint64_t adm_visible_cube(int32_t visible, int square_shift, int cube_shift)
{
    const uint64_t size = (uint32_t)visible;
    const int32_t square = (int32_t)((size * size + adm_half(square_shift)) >> square_shift);
    return (uint64_t)(((int64_t)square * visible + adm_half(cube_shift)) >> cube_shift);
}

VH_INLINE uint64_t adm_original_cube(bool fine, const AdmFormat *format, int32_t original)
{
    const uint32_t size = adm_magnitude(original);
    if (fine)
        return (uint64_t)(size * size) * size;
    const uint32_t square = (uint32_t)((uint64_t)size * size >> format->original_square_shift) + 1;
    const int shift = format->original_cube_shift;
    return ((uint64_t)square * size + adm_half(shift)) >> shift;
}

/* For the map: a position's weighted sizes together. The fine diagonal one has two more bits. */
VH_INLINE float adm_all_bands(bool fine, uint32_t horizontal, uint32_t vertical, uint32_t diagonal)
{
    return (float)horizontal + (float)vertical + (float)diagonal * (fine ? 0.25F : 1);
}

VH_INLINE float adm_offered(bool fine, const AdmFormat *format, int32_t horizontal,
                            int32_t vertical, int32_t diagonal)
{
    const uint32_t *weight = format->weight;
    return adm_all_bands(fine,
                         adm_weigh(fine, ADM_HORIZONTAL, weight[ADM_HORIZONTAL], horizontal).size,
                         adm_weigh(fine, ADM_VERTICAL, weight[ADM_VERTICAL], vertical).size,
                         adm_weigh(fine, ADM_DIAGONAL, weight[ADM_DIAGONAL], diagonal).size);
}

VH_INLINE float adm_lost(float offered, float visible)
{
    return VH_MAX(offered - visible, 0);
}

/* Position (x, y) of the bands must be in the crop. */
VH_INLINE float *adm_term_at(const AdmArgs *args, int x, int y)
{
    const AdmBox crop = args->step.bands.crop;
    return args->terms + ((y - crop.top) * (crop.right - crop.left) + x - crop.left);
}

#endif
