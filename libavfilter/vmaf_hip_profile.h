/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A still's ICC profile, or a PNG's gAMA and cHRM, as colour metrics read it: through LittleCMS. */
#ifndef AVFILTER_VMAF_HIP_PROFILE_H
#define AVFILTER_VMAF_HIP_PROFILE_H

#include "libavutil/frame.h"

#include "vmaf_hip_log.h"

/* Starts as zeros. */
typedef struct VmafHipProfile {
    /* The tags that say what it does, or else those of the converted planes. NULL without one. */
    const char *transfer, *primaries;
    void *transform; /* NULL unless the planes must be converted */
} VmafHipProfile;

/*
 * `given` are the user's tags for both inputs and for this one, either of which may be NULL. They
 * replace a profile that no tags describe. `role` is "distorted" or "reference".
 */
int ff_vmaf_hip_profile_read(VmafHipProfile *profile, const AVFrame *frame,
                             const char *const given[2], const char *role, VmafHipLogContext *log);

/* Instead, for showing. There is no transform if the picture is sRGB or HDR, or its profile bad. */
void ff_vmaf_hip_profile_to_srgb(VmafHipProfile *profile, const AVFrame *frame);

/* Replaces planar RGB by that of 16 bits which the profile's tags describe. Needs a transform. */
int ff_vmaf_hip_profile_apply(const VmafHipProfile *profile, AVFrame *planes);

void ff_vmaf_hip_profile_uninit(VmafHipProfile *profile);

#endif /* AVFILTER_VMAF_HIP_PROFILE_H */
