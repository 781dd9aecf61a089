/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which inputs are stills: those in a picture format, whose alpha and profile count. */
#ifndef AVFILTER_VMAF_HIP_STILL_H
#define AVFILTER_VMAF_HIP_STILL_H

#include "vmaf_hip_session.h"

/* What the program knows of where a link's frames come from. `host` may be NULL. */
AVVmafHipSource ff_vmaf_hip_describe_source(const AVFilterLink *link, const AVVmafHipHost *host);

bool ff_vmaf_hip_is_picture_format(const AVVmafHipSource *source);

/* Of an input of our filter. Under the name libvmaf, it takes a colour metric to make it one. */
bool ff_vmaf_hip_is_still(const AVFilterLink *link);

#endif /* AVFILTER_VMAF_HIP_STILL_H */
