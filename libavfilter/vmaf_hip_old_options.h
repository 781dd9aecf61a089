/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options that FFmpeg's libvmaf filter had before it got model and feature. */
#ifndef AVFILTER_VMAF_HIP_OLD_OPTIONS_H
#define AVFILTER_VMAF_HIP_OLD_OPTIONS_H

#include "libavutil/log.h"

#include "vmaf_hip_log.h"

/* A child of the filter's context, so that they can be set by name only. */
typedef struct VmafHipOldOptions {
    const AVClass *class;
    char *model_path;
    int phone_model, enable_transform, enable_conf_interval;
    int psnr, ssim, ms_ssim;

    char *spelling;       /* the same settings as current options, or NULL if none is set */
    const char *unusable; /* why model_path stands for an embedded model, or NULL */
} VmafHipOldOptions;

extern const AVClass ff_vmaf_hip_old_options_class;

void ff_vmaf_hip_old_options_preinit(VmafHipOldOptions *old);

/* Adds them to the options model and feature, whose strings it may replace. */
int ff_vmaf_hip_old_options_apply(VmafHipOldOptions *old, void *log_ctx, char **model,
                                  char **feature);

/* Tells the user how the old options were read. Call it once the scorer exists. */
void ff_vmaf_hip_old_options_announce(const VmafHipOldOptions *old, VmafHipLogContext *log);

void ff_vmaf_hip_old_options_uninit(VmafHipOldOptions *old);

#endif /* AVFILTER_VMAF_HIP_OLD_OPTIONS_H */
