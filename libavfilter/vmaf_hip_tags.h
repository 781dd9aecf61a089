/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What frames say of themselves: their colour tags and their fields. */
#ifndef AVFILTER_VMAF_HIP_TAGS_H
#define AVFILTER_VMAF_HIP_TAGS_H

#include "libavutil/frame.h"

#include "vmaf_hip_voice.h"

/* The frame's tags for the library, and after them the user's, which may be NULL. Free it. */
char *ff_vmaf_hip_describe_colour(const AVFrame *frame, const char *for_both, const char *for_this);

/* Raises doubts. `raised` starts as 0, and keeps each doubt from coming twice. */
void ff_vmaf_hip_compare_tags(const AVFrame *distorted, const AVFrame *reference,
                              bool both_in_colour, unsigned *raised, VmafHipVoice *voice);

#endif /* AVFILTER_VMAF_HIP_TAGS_H */
