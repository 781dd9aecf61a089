/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels in a module's PTX, which is the text that NVIDIA's driver compiles. */
#ifndef VH_GPU_PTX_H
#define VH_GPU_PTX_H

#include "base/text.h"

typedef struct VhPtxKernel {
    char name[64];
    const char *start, *end;
} VhPtxKernel;

/* The first at or after `from`. False if there is none. */
bool vh_ptx_find_kernel(const char *from, VhPtxKernel *kernel);

/* Adds the module without its other kernels. */
void vh_ptx_add_alone(VhText *out, const char *module, const VhPtxKernel *kept);

#endif
