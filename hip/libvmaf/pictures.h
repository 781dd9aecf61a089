/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libvmaf's pictures. They lie in their buffers as an engine's do, so a GPU can read them as is. */
#ifndef VH_LIBVMAF_PICTURES_H
#define VH_LIBVMAF_PICTURES_H

#include "libvmaf/buffer_pool.h"
#include "picture/layout.h"

/* Fails if a picture cannot have these. */
int vh_picture_format(VmafHipFormat *format, enum VmafPixelFormat layout, unsigned depth,
                      unsigned width, unsigned height, const VmafHipMessages *messages);
VhLayout vh_picture_layout(const VmafHipFormat *format);
size_t vh_picture_size(const VmafHipFormat *format);

/* For a program's struct, which may end before `color`: copies the members before that. */
void vh_picture_assign(VmafPicture *to, const VmafPicture *from);

/* Makes a picture from an unused buffer of vh_picture_size bytes. */
void vh_picture_of_buffer(VmafPicture *picture, const VmafHipFormat *format, VmafRef *buffer);

VmafHipFrame vh_picture_frame(const VmafPicture *picture);
/* Whether it is pinned for this GPU, and the program has not moved its planes. */
bool vh_picture_is_pinned(const VmafPicture *picture, const VmafHipFormat *format,
                          const VhPlace *place);

/* At odd sizes, libvmaf has no chroma for the last column and row. This repeats the one before. */
void vh_picture_pad_chroma(const VmafPicture *picture, const VmafHipFormat *format);

/* Allocates a picture with the samples of one in the host's memory, and pads its chroma. */
int vh_picture_copy(VmafPicture *copy, const VmafPicture *picture, const VmafHipFormat *format);

/* A second reference, which needs a release of its own. */
VmafPicture vh_picture_share(const VmafPicture *picture);
/* `workers` are for vh_buffer_pool_put. */
void vh_picture_release(VmafPicture *picture, VhWorkers *workers);

#endif
