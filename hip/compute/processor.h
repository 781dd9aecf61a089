/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's cores and instruction sets. */
#ifndef VH_COMPUTE_PROCESSOR_H
#define VH_COMPUTE_PROCESSOR_H

#include <stddef.h>

#include "compute/cpu.h"

int vh_usable_cores(void);

/* The bytes that are free, within any limit of a container. */
double vh_usable_memory(void);
void vh_cpu_model(char *name, size_t size);

/* The best that this machine runs, or less if VMAF_HIP_CPU says "base" or "avx2". */
VhCpuLevel vh_cpu_level(void);

#endif
