/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The log context of one input: its messages go to the terminal, and warnings to its scorer too. */
#ifndef AVFILTER_VMAF_HIP_LOG_H
#define AVFILTER_VMAF_HIP_LOG_H

#include <vmafhip.h>

#include "libavutil/attributes.h"

#define VMAF_HIP_CAUSE_SIZE 2048

typedef struct VmafHipLogContext {
    struct VmafHipRun *run;
    char label[24];  /* tells the messages of a ladder's rungs apart */
    VmafHip *scorer; /* or NULL */
    bool muted;      /* the terminal has had the warning already */
} VmafHipLogContext;

/* For a scorer's messages. The context must not move. */
VmafHipMessages ff_vmaf_hip_messages(VmafHipLogContext *log);

void ff_vmaf_hip_log(VmafHipLogContext *log, VmafHipLevel level, const char *format, ...)
    av_printf_format(3, 4);

/* Yields `error`. */
#define ff_vmaf_hip_fail(log, error, ...)                                                          \
    (ff_vmaf_hip_log(log, VMAFHIP_ERROR, __VA_ARGS__), (error))

/* `code` is "advice" or a doubt's. With no scorer, it is printed once and goes to every rung's. */
void ff_vmaf_hip_warn(VmafHipLogContext *log, const char *code, const char *format, ...)
    av_printf_format(3, 4);

#endif
