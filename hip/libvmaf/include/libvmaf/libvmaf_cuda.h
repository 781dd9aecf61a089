/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pictures in an NVIDIA GPU's memory. Pictures on the host reach a GPU without these calls. */
#ifndef VMAF_LIBVMAF_CUDA_H
#define VMAF_LIBVMAF_CUDA_H

#include "libvmaf.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafCudaState VmafCudaState;

typedef struct VmafCudaConfiguration {
    void *cu_ctx; /* a CUcontext that outlives the pictures, or NULL for the GPU's primary one */
} VmafCudaConfiguration;

enum VmafCudaPicturePreallocationMethod {
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE = 0,
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE = 1,
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST = 2,
    VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED = 3, /* as HOST: pinned where it helps */
};

typedef struct VmafCudaPictureConfiguration {
    struct {
        unsigned w, h, bpc;
        enum VmafPixelFormat pix_fmt;
    } pic_params;
    enum VmafCudaPicturePreallocationMethod pic_prealloc_method;
} VmafCudaPictureConfiguration;

/* -ENODEV without an NVIDIA GPU. The state is a few bytes, which the program may free(). */
int vmaf_cuda_state_init(VmafCudaState **state, VmafCudaConfiguration config);

/* Copies the state. */
int vmaf_cuda_import_state(VmafContext *context, VmafCudaState *state);

/*
 * DEVICE needs an imported state. Fill such a picture on CUDA's default stream, or wait for the
 * stream that fills it before vmaf_read_pictures.
 */
int vmaf_cuda_preallocate_pictures(VmafContext *context, VmafCudaPictureConfiguration config);
int vmaf_cuda_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture);

#ifdef __cplusplus
}
#endif

#endif
