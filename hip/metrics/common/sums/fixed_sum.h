/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums of non-negative doubles that do not depend on order, because they are kept as integers. */
#ifndef VH_METRICS_COMMON_SUMS_FIXED_SUM_H
#define VH_METRICS_COMMON_SUMS_FIXED_SUM_H

#include "compute/portable.h"

/* The low and the high 32 bits of each partial sum are added apart, so that neither overflows. */
typedef struct VhFixedSum {
    uint64_t halves[2];
} VhFixedSum;

VH_INLINE uint64_t vh_double_bits(double value)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

VH_INLINE double vh_bits_double(uint64_t bits)
{
    double value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

/* `value` is below 2^52. Unlike a cast, this vectorises everywhere and is one add on a GPU. */
VH_INLINE double vh_small_to_double(uint64_t value)
{
    return vh_bits_double(value | vh_double_bits(0x1p52)) - 0x1p52;
}

/* The nearest count of `unit`, a power of two. It must be below 2^52. */
VH_INLINE uint64_t vh_to_fixed(double value, double unit)
{
    return vh_double_bits(value + unit * 0x1p52) - vh_double_bits(unit * 0x1p52);
}

VH_INLINE VhFixedSum vh_fixed_sum(uint64_t partial)
{
    const VhFixedSum sum = {{partial & UINT32_MAX, partial >> 32}};
    return sum;
}

#ifndef __cplusplus
/* From any thread. Kernels pass the halves to vh_block_add. */
VH_INLINE void vh_fixed_sum_add(VhFixedSum *total, uint64_t partial)
{
    const VhFixedSum sum = vh_fixed_sum(partial);
    for (int i = 0; i < 2; i++)
        __atomic_fetch_add(&total->halves[i], sum.halves[i], __ATOMIC_RELAXED);
}

/* Carries first, so that the rounding does not depend on how the sum was split into partials. */
VH_INLINE double vh_fixed_sum_value(const VhFixedSum *total, double unit)
{
    const uint64_t high = total->halves[1] + (total->halves[0] >> 32);
    return ((double)high * 0x1p32 + (double)(total->halves[0] & UINT32_MAX)) * unit;
}
#endif

#endif
