/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* S2Floats holds a float in each lane: several lanes on a CPU, one in a GPU thread. */
#ifndef VH_METRICS_SSIMULACRA2_LANES_H
#define VH_METRICS_SSIMULACRA2_LANES_H

#include "compute/portable.h"

#define S2_MOST_LANES 16

#ifdef __cplusplus
typedef float S2Floats;
#else
#if defined(__AVX512F__)
#define S2_LANES 16
#elif defined(__AVX2__)
#define S2_LANES 8
#else
#define S2_LANES 4
#endif
typedef float S2Floats __attribute__((vector_size(4 * S2_LANES), may_alias));
#endif

VH_INLINE S2Floats s2_splat(float value)
{
    const S2Floats zeros = {0};
    return value - zeros;
}

/* weight * values + sums, rounded once */
VH_INLINE S2Floats s2_add_weighted(S2Floats sums, float weight, S2Floats values)
{
    return __builtin_elementwise_fma(s2_splat(weight), values, sums);
}

VH_INLINE S2Floats s2_positive_part(S2Floats values)
{
    return __builtin_elementwise_max(values, s2_splat(0));
}

#endif
