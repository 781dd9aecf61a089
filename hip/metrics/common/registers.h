/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For kernels that are short of registers. */
#ifndef VH_METRICS_COMMON_REGISTERS_H
#define VH_METRICS_COMMON_REGISTERS_H

#include "compute/kernel.h"

/*
 * Leaves registers for two blocks on an AMD compute unit, which the compiler otherwise only tries
 * to. The other RDNA GPUs have a third fewer, and would spill.
 */
#if defined(__GFX9__)
#define VH_LANES_OF_A_UNIT (4 * 64)
#elif defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1151__) ||                      \
    defined(__gfx1200__) || defined(__gfx1201__)
#define VH_LANES_OF_A_UNIT (2 * 32)
#endif

#if defined(VH_LANES_OF_A_UNIT) && !defined(VH_HIPCC)
#undef __launch_bounds__
#define __launch_bounds__(threads)                                                                 \
    __attribute__((amdgpu_flat_work_group_size(1, threads),                                        \
                   amdgpu_waves_per_eu(VH_DIV_UP(2 * (threads), VH_LANES_OF_A_UNIT))))
#endif

/* The compiler would put off computing `value` until its use, and keep all that it is made of. */
template <typename T> VH_DEVICE T vh_right_now(T value)
{
#ifdef __NVPTX__
    if constexpr (sizeof value == 8)
        asm volatile("" : "+l"(value));
    else
        asm volatile("" : "+r"(value));
#endif
    return vh_opaque(value);
}

/* threadIdx.x. On AMD, what follows from it is worked out anew, and takes no registers till then.
 */
template <unsigned THREADS> VH_DEVICE int vh_own_thread()
{
    const unsigned thread = vh_opaque((unsigned)threadIdx.x);
    __builtin_assume(thread < THREADS);
    return (int)thread;
}

#endif
