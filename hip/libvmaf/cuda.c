/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls of libvmaf_cuda.h. */
#include <limits.h>

#include "libvmaf/context.h"

struct VmafCudaState {
    VhPlace place;
};

int vmaf_cuda_state_init(VmafCudaState **state, VmafCudaConfiguration config)
{
    VhSettings settings;
    if (!state)
        return vh_given_null();
    *state = NULL;
    if (vh_settings_read(&settings, &(VmafConfiguration){0}) < 0)
        return -EINVAL;
    VhPlace place = {VMAFHIP_BACKEND_CUDA, VH_MAX(settings.device, 0), config.cu_ctx};
    const int status = vh_keep_open(&place, &vh_process_messages);
    if (status < 0)
        return vh_fail(&vh_process_messages, status == -ENOMEM ? status : -ENODEV,
                       "libvmaf_cuda.h's calls need an NVIDIA GPU; libvmaf.h's use any GPU");
    *state = malloc(sizeof **state);
    if (!*state)
        return vh_out_of_memory(&vh_process_messages);
    (*state)->place = place;
    return 0;
}

int vmaf_cuda_import_state(VmafContext *context, VmafCudaState *state)
{
    if (!context || !state)
        return vh_given_null();
    vh_lock(&context->lock);
    context->cuda = state->place;
    return vh_context_unlock(context, 0);
}

int vmaf_cuda_preallocate_pictures(VmafContext *context, VmafCudaPictureConfiguration config)
{
    const unsigned method = config.pic_prealloc_method;
    const bool on_device = method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE;
    VmafHipFormat format;
    if (!context)
        return vh_given_null();
    if (method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE)
        return 0;
    if (method > VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED)
        return vh_fail(&context->messages, -EINVAL, "there is no preallocation method %u", method);
    if (on_device && !context->cuda.cuda_context)
        return vh_fail(&context->messages, -EINVAL,
                       "pictures on the device need vmaf_cuda_import_state first");
    if (vh_picture_format(&format, config.pic_params.pix_fmt, config.pic_params.bpc,
                          config.pic_params.w, config.pic_params.h, &context->messages) < 0)
        return -EINVAL;
    return vh_context_replace_pool(context, &context->cuda_pool, &format, UINT_MAX,
                                   on_device ? &context->cuda : NULL);
}

int vmaf_cuda_fetch_preallocated_picture(VmafContext *context, VmafPicture *picture)
{
    return context && picture ? vh_context_fetch(context, &context->cuda_pool, picture)
                              : vh_given_null();
}
