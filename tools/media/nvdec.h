/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What FFmpeg does not tell of an NVIDIA device. */
#ifndef VH_TOOLS_MEDIA_NVDEC_H
#define VH_TOOLS_MEDIA_NVDEC_H

#include <libavutil/buffer.h>

/* Its CUcontext. NULL for another kind of device, or for NULL. */
void *media_cuda_context(const AVBufferRef *device);

/* How many hardware decoders its driver reports, or 0. */
int media_count_nvdec(const AVBufferRef *device);

#endif
