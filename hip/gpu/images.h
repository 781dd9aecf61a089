/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The embedded kernels: one image for each .hip file and GPU. */
#ifndef VH_GPU_IMAGES_H
#define VH_GPU_IMAGES_H

/* The code for `arch` (gfx1100, sm_90), or NULL. PTX also serves later GPUs than its own. */
const void *vh_kernel_image(const char *module, const char *arch);

/* The GPUs that there is code for, counted from 0; then NULL. */
const char *vh_kernel_arch(int index);

#endif
