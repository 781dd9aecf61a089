/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_COMMON_EXACT_PRODUCT_H
#define VH_METRICS_COMMON_EXACT_PRODUCT_H

#include "compute/portable.h"

/*
 * For a product that a double holds exactly, such as that of two floats. Fusing then changes no
 * bit, and saves a GPU an operation. Not every CPU has the instruction.
 */
VH_INLINE double vh_add_exact_product(double sum, double a, double b)
{
#if defined(__NVPTX__) || defined(__AMDGCN__) || defined(VH_MOCK)
    return __builtin_fma(a, b, sum);
#else
    return sum + a * b;
#endif
}

#endif
