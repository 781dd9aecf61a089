/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The embedded kernels: one image for each .hip file and instruction set. */
#ifndef VH_GPU_IMAGES_H
#define VH_GPU_IMAGES_H

#include <stdbool.h>

/* `arch` is such as gfx1100 or sm_90. PTX also serves later GPUs than its own. */
bool vh_has_kernels(const char *arch);

/*
 * Decompresses a module's code for `arch` to the heap, for the caller to free once it is unloaded.
 * Returns 0, -ENOENT, -ENOMEM, or -EIO if the library's file is damaged.
 */
int vh_kernel_image(const char *module, const char *arch, void **copy);

/* The GPUs that there is code for, counted from 0; then NULL. */
const char *vh_kernel_arch(int index);

#endif
