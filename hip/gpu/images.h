/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The embedded kernels: one image for each .hip file and instruction set. */
#ifndef VH_GPU_IMAGES_H
#define VH_GPU_IMAGES_H

#include <stdbool.h>

/* `arch` is such as gfx1100 or sm_90. PTX also serves later GPUs than its own. */
bool vh_has_kernels(const char *arch);

/*
 * Copies a module's code for `arch` to the heap, for the caller to free once it is unloaded. ROCm
 * 6.0 to 6.3 would look an embedded image up in /proc/self/maps, and fail on a path with a space.
 * Returns 0, -ENOENT or -ENOMEM.
 */
int vh_kernel_image(const char *module, const char *arch, void **copy);

/* The GPUs that there is code for, counted from 0; then NULL. */
const char *vh_kernel_arch(int index);

#endif
