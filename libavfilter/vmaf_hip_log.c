/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdarg.h>
#include <stdio.h>

#include "libavutil/avstring.h"
#include "libavutil/log.h"

#include "vmaf_hip_run.h"

static void print(void *opaque, VmafHipLevel level, const char *text)
{
    static const int levels[] = {
        [VMAFHIP_ERROR] = AV_LOG_ERROR,
        [VMAFHIP_WARNING] = AV_LOG_WARNING,
        [VMAFHIP_INFO] = AV_LOG_INFO,
        [VMAFHIP_VERBOSE] = AV_LOG_VERBOSE,
    };
    const VmafHipLogContext *log = opaque;

    if (level == VMAFHIP_ERROR)
        av_strlcpy(log->run->cause, text, sizeof(log->run->cause));
    if (!log->muted)
        av_log(log->run, levels[level], "%s%s\n", log->label, text);
}

VmafHipMessages ff_vmaf_hip_messages(VmafHipLogContext *log)
{
    return (VmafHipMessages){print, log};
}

void ff_vmaf_hip_log(VmafHipLogContext *log, VmafHipLevel level, const char *format, ...)
{
    char text[VMAF_HIP_CAUSE_SIZE];
    va_list values;

    va_start(values, format);
    (void)vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    print(log, level, text);
}

/* A failure of vmafhip_warn comes again from vmafhip_finish. */
void ff_vmaf_hip_warn(VmafHipLogContext *log, const char *code, const char *format, ...)
{
    char text[VMAF_HIP_CAUSE_SIZE];
    va_list values;

    va_start(values, format);
    (void)vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    if (log->scorer) {
        vmafhip_warn(log->scorer, code, text);
        return;
    }
    print(log, VMAFHIP_WARNING, text);
    for (VmafHipRung *rung = log->run->rungs; rung < log->run->rungs + log->run->n_rungs; rung++) {
        rung->log.muted = true;
        vmafhip_warn(rung->log.scorer, code, text);
        rung->log.muted = false;
    }
}
