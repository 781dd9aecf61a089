/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For kernels whose results do not depend on the error of an estimate. */
#ifndef VH_METRICS_COMMON_RECIPROCAL_H
#define VH_METRICS_COMMON_RECIPROCAL_H

#include "compute/kernel.h"

/* To 22 bits. GPUs differ in the last one. */
VH_DEVICE float vh_rough_reciprocal(float value)
{
#if defined(__NVPTX__)
    return __nvvm_rcp_approx_ftz_f(value);
#elif defined(__AMDGCN__)
    return __builtin_amdgcn_rcpf(value);
#else
    return 1 / value;
#endif
}

#endif
