/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/processor.h"

#include <stdlib.h>
#include <string.h>

VhCpuLevel vh_cpu_level(void)
{
#ifdef __x86_64__
    const char *limit = getenv("VMAF_HIP_CPU");
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("x86-64-v3") || (limit && !strcmp(limit, "base")))
        return VH_CPU_BASE;
    if (!__builtin_cpu_supports("x86-64-v4") || (limit && !strcmp(limit, "avx2")))
        return VH_CPU_AVX2;
    return VH_CPU_AVX512;
#else
    return VH_CPU_BASE;
#endif
}
