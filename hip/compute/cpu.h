/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file whose name ends in cpu.c is compiled once for each instruction set. */
#ifndef VH_COMPUTE_CPU_H
#define VH_COMPUTE_CPU_H

typedef enum VhCpuLevel { VH_CPU_BASE, VH_CPU_AVX2, VH_CPU_AVX512, VH_CPU_LEVELS } VhCpuLevel;

/* Wraps each external name in such a file. */
#if defined(VH_BUILD_AVX512)
#define VH_CPU_NAME(name) name##_avx512
#elif defined(VH_BUILD_AVX2)
#define VH_CPU_NAME(name) name##_avx2
#else
#define VH_CPU_NAME(name) name##_base
#endif

/* VH_CPU_DECLARE(function type, name); VH_CPU_VARIANTS(name) fills an array by VhCpuLevel. */
#ifdef __x86_64__
#define VH_CPU_DECLARE(type, name) type name##_base, name##_avx2, name##_avx512
#define VH_CPU_VARIANTS(name) {name##_base, name##_avx2, name##_avx512}
#else
#define VH_CPU_DECLARE(type, name) type name##_base
#define VH_CPU_VARIANTS(name) {name##_base, name##_base, name##_base}
#endif

#endif
