/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A context's preallocated pictures. Host pictures come from the buffer pool, and are only counted
 * here, to enforce the limit. Device pictures are kept here for reuse.
 */
#ifndef VH_LIBVMAF_PICTURE_POOL_H
#define VH_LIBVMAF_PICTURE_POOL_H

#include "libvmaf/buffer_pool.h"

typedef struct VhPicturePool VhPicturePool;

/* `device` is NULL for pictures on the host. NULL if memory is short. */
VhPicturePool *vh_picture_pool_create(const VmafHipFormat *format, unsigned limit,
                                      const VhPlace *device);
/* The pool is freed once its last picture is back. Takes NULL. */
void vh_picture_pool_close(VhPicturePool *pool);

/* Waits while the program holds as many as the limit. */
int vh_picture_pool_fetch(VhPicturePool *pool, VmafPicture *picture);

/* Stops counting a host buffer that the program has submitted or released. Takes any buffer. */
void vh_picture_pool_detach(VmafRef *buffer);
/* Returns a device buffer to its pool, once it has no user. */
void vh_picture_pool_put(VmafRef *buffer);

#endif
