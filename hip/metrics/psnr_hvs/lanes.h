/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS works on one 8x8 block a lane: several lanes on a CPU, one in a GPU thread. */
#ifndef VH_METRICS_PSNR_HVS_LANES_H
#define VH_METRICS_PSNR_HVS_LANES_H

#include "runtime/portable.h"

#if defined(__AVX2__) && !defined(__cplusplus)
#include <immintrin.h>
#endif

#if defined(__cplusplus)
#define HVS_LANES 1
#elif defined(__AVX512BW__)
#define HVS_LANES 16
#elif defined(__AVX2__)
#define HVS_LANES 8
#else
#define HVS_LANES 4
#endif

/* A cast between these two keeps the bits. */
typedef int32_t HvsInts __attribute__((vector_size(4 * HVS_LANES)));
typedef float HvsFloats __attribute__((vector_size(4 * HVS_LANES)));

/*
 * In each lane a value of the reference, then one of the distorted picture. Even at 12 bits the
 * transform stays within 16 (a white block reaches 32759), so a CPU does both pictures at once.
 */
#if HVS_LANES == 1
typedef int32_t HvsValue;
#else
typedef int16_t HvsValue;
#endif
typedef HvsValue HvsPairs __attribute__((vector_size(2 * sizeof(HvsValue) * HVS_LANES)));

enum { HVS_SIDE = 8, HVS_TERMS = HVS_SIDE * HVS_SIDE };

/* Picture 0 is the reference. */
VH_INLINE HvsFloats hvs_picture(HvsPairs pairs, int picture)
{
#if HVS_LANES == 1
    const HvsInts values = {pairs[picture]};
#else
    const HvsInts values = (HvsInts)pairs << (picture ? 0 : 16) >> 16;
#endif
    return __builtin_convertvector(values, HvsFloats);
}

/* Times factor / 2^15, rounded half up. */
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

VH_INLINE HvsFloats hvs_splat(float value)
{
    const HvsFloats zeros = {0};
    return zeros + value;
}

/* `floor` is not negative, so the bit patterns can be compared, which is cheaper. */
VH_INLINE HvsFloats hvs_at_least(HvsFloats values, HvsFloats floor)
{
    return (HvsFloats)__builtin_elementwise_max((HvsInts)values, (HvsInts)floor);
}

VH_INLINE HvsFloats hvs_sqrt(HvsFloats values)
{
    for (int lane = 0; lane < HVS_LANES; lane++)
        values[lane] = __builtin_sqrtf(values[lane]);
    return values;
}

#endif
