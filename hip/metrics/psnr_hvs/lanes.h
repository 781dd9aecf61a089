/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS works on one 8x8 block a lane: several lanes on a CPU, one in a GPU thread. */
#ifndef VH_METRICS_PSNR_HVS_LANES_H
#define VH_METRICS_PSNR_HVS_LANES_H

#include "runtime/portable.h"

#if defined(__cplusplus)
#define HVS_LANES 1
#elif defined(__AVX512F__)
#define HVS_LANES 16
#elif defined(__AVX2__)
#define HVS_LANES 8
#else
#define HVS_LANES 4
#endif

/* A cast between these two keeps the bits. */
typedef int32_t HvsInts __attribute__((vector_size(4 * HVS_LANES)));
typedef float HvsFloats __attribute__((vector_size(4 * HVS_LANES)));

enum { HVS_SIDE = 8, HVS_TERMS = HVS_SIDE * HVS_SIDE };

VH_INLINE HvsFloats hvs_floats(HvsInts values)
{
    return __builtin_convertvector(values, HvsFloats);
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
