/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * PSNR-HVS works on one 8x8 block a lane: several lanes on a CPU, one in a GPU thread.
 *
 * HvsFloats holds a float in each lane. HvsPairs holds two integers in each: a value of the
 * reference (picture 0) and one of the distorted picture.
 */
#ifndef VH_METRICS_PSNR_HVS_LANES_H
#define VH_METRICS_PSNR_HVS_LANES_H

#include "compute/portable.h"

enum { HVS_SIDE = 8, HVS_TERMS = HVS_SIDE * HVS_SIDE };

#ifdef __cplusplus

#define HVS_LANES 1
typedef float HvsFloats;
typedef int32_t HvsPairs __attribute__((vector_size(8)));

VH_INLINE float hvs_lane(HvsFloats values, int)
{
    return values;
}

VH_INLINE HvsFloats hvs_picture(HvsPairs pairs, int picture)
{
    return (float)pairs[picture];
}

/* Times factor / 2^15, rounded half up. */
VH_INLINE HvsPairs hvs_times_q15(HvsPairs values, int16_t factor)
{
    return (values * factor + (1 << 14)) >> 15;
}

/* `floor` is not negative. */
VH_INLINE HvsFloats hvs_at_least(HvsFloats values, HvsFloats floor)
{
    return __builtin_fmaxf(values, floor);
}

VH_INLINE HvsFloats hvs_sqrt(HvsFloats values)
{
    return __builtin_sqrtf(values);
}

#else

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined(__AVX512BW__)
#define HVS_LANES 16
#elif defined(__AVX2__)
#define HVS_LANES 8
#else
#define HVS_LANES 4
#endif

/* Casts between these keep the bits. Even at 12 bits the transform reaches only 32759. */
typedef float HvsFloats __attribute__((vector_size(4 * HVS_LANES)));
typedef int16_t HvsPairs __attribute__((vector_size(4 * HVS_LANES)));
typedef int32_t HvsInts __attribute__((vector_size(4 * HVS_LANES)));

VH_INLINE float hvs_lane(HvsFloats values, int lane)
{
    return values[lane];
}

VH_INLINE HvsFloats hvs_picture(HvsPairs pairs, int picture)
{
    return __builtin_convertvector((HvsInts)pairs << (picture ? 0 : 16) >> 16, HvsFloats);
}

VH_INLINE HvsPairs hvs_times_q15(HvsPairs values, int16_t factor)
{
#if HVS_LANES == 16
    return (HvsPairs)_mm512_mulhrs_epi16((__m512i)values, _mm512_set1_epi16(factor));
#elif HVS_LANES == 8
    return (HvsPairs)_mm256_mulhrs_epi16((__m256i)values, _mm256_set1_epi16(factor));
#else
    typedef int32_t Products __attribute__((vector_size(8 * HVS_LANES)));
    const Products products = __builtin_convertvector(values, Products) * factor;
    return __builtin_convertvector((products + (1 << 14)) >> 15, HvsPairs);
#endif
}

/* Comparing the bit patterns avoids the check for NaN. */
VH_INLINE HvsFloats hvs_at_least(HvsFloats values, HvsFloats floor)
{
    return (HvsFloats)__builtin_elementwise_max((HvsInts)values, (HvsInts)floor);
}

VH_INLINE HvsFloats hvs_sqrt(HvsFloats values)
{
    return __builtin_elementwise_sqrt(values);
}

#endif

VH_INLINE HvsFloats hvs_splat(float value)
{
    const HvsFloats zeros = {0};
    return value - zeros;
}

#endif
