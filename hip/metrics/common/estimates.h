/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A GPU's own estimates, whose last bits differ between GPUs. They are for kernels whose results do
 * not depend on that. The host's versions are for the tests.
 */
#ifndef VH_METRICS_COMMON_ESTIMATES_H
#define VH_METRICS_COMMON_ESTIMATES_H

#include "compute/powers.h"
#include "metrics/common/sums/fixed_sum.h"

/* To 22 bits. */
VH_INLINE float vh_rough_reciprocal(float value)
{
#if defined(__NVPTX__)
    return __nvvm_rcp_approx_ftz_f(value);
#elif defined(__AMDGCN__)
    return __builtin_amdgcn_rcpf(value);
#else
    return 1 / value;
#endif
}

/* The others are good to 18 bits, so the host drops the rest. */
VH_INLINE double vh_first_18_bits(double value)
{
    return vh_bits_double(vh_double_bits(value) >> 34 << 34);
}

VH_INLINE double vh_rough_inverse(double value)
{
#if defined(__NVPTX__)
    return __nvvm_rcp_approx_ftz_d(value);
#elif defined(__AMDGCN__)
    return __builtin_amdgcn_rcp(value);
#else
    return vh_first_18_bits(1 / value);
#endif
}

VH_INLINE double vh_rough_inverse_sqrt(double value)
{
#if defined(__NVPTX__)
    double root;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(value));
    return root;
#elif defined(__AMDGCN__)
    return __builtin_amdgcn_rsq(value);
#else
    return vh_first_18_bits(1 / __builtin_sqrt(value));
#endif
}

/* For a value from 2^-10 to 2^10, and a power from -1/2 to 1/2. Shifts are the cheapest casts. */
VH_INLINE double vh_rough_power(double value, float power)
{
    const uint32_t rebias = (1023U - 127) << 20;
    const float base = vh_bits_float((uint32_t)(vh_double_bits(value) >> 29) - (rebias << 3));
#if defined(__NVPTX__)
    const float result = __nvvm_ex2_approx_ftz_f(power * __nvvm_lg2_approx_ftz_f(base));
#elif defined(__AMDGCN__)
    const float result = __builtin_amdgcn_exp2f(power * __builtin_amdgcn_logf(base));
#else
    const float result = (float)vh_first_18_bits(vh_exp2(power * vh_log2(base)));
#endif
    return vh_bits_double((uint64_t)((vh_float_bits(result) >> 3) + rebias) << 32);
}

#endif
