/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's cores and instruction sets. */
#ifndef VH_COMPUTE_PROCESSOR_H
#define VH_COMPUTE_PROCESSOR_H

#include "base/system.h"
#include "compute/cpu.h"

/* The best that this machine runs, or less if VMAF_HIP_CPU says "base" or "avx2". */
VhCpuLevel vh_cpu_level(void);

#endif
