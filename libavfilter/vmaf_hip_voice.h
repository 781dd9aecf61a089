/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a part of the filter speaks: to the terminal, and into the log of its rung. */
#ifndef AVFILTER_VMAF_HIP_VOICE_H
#define AVFILTER_VMAF_HIP_VOICE_H

#include <vmafhip.h>

#include "libavutil/attributes.h"

#define VMAF_HIP_CAUSE_SIZE 2048

typedef struct VmafHipVoice {
    void *log_ctx;
    char label[24];  /* tells the messages of a ladder's rungs apart */
    VmafHip *scorer; /* whose log gets the warnings, or NULL */
    bool muted;      /* the terminal has had the warning already */
    char *cause;     /* gets the latest error, for the logs. All of a filter's voices share it. */
} VmafHipVoice;

/* For a scorer's messages. The voice must not move. */
VmafHipMessages ff_vmaf_hip_messages(VmafHipVoice *voice);

void ff_vmaf_hip_say(VmafHipVoice *voice, VmafHipLevel level, const char *format, ...)
    av_printf_format(3, 4);

/* Yields `error`. */
#define ff_vmaf_hip_fail(voice, error, ...)                                                        \
    (ff_vmaf_hip_say(voice, VMAFHIP_ERROR, __VA_ARGS__), (error))

/* `code` is "advice" or a doubt's. */
void ff_vmaf_hip_warn(VmafHipVoice *voice, const char *code, const char *format, ...)
    av_printf_format(3, 4);

#endif /* AVFILTER_VMAF_HIP_VOICE_H */
