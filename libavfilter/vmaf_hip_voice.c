/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdarg.h>
#include <stdio.h>

#include "libavutil/avstring.h"
#include "libavutil/log.h"

#include "vmaf_hip_voice.h"

static void speak(void *opaque, VmafHipLevel level, const char *text)
{
    static const int levels[] = {
        [VMAFHIP_ERROR] = AV_LOG_ERROR,
        [VMAFHIP_WARNING] = AV_LOG_WARNING,
        [VMAFHIP_INFO] = AV_LOG_INFO,
        [VMAFHIP_VERBOSE] = AV_LOG_VERBOSE,
    };
    const VmafHipVoice *voice = opaque;

    if (level == VMAFHIP_ERROR)
        av_strlcpy(voice->cause, text, VMAF_HIP_CAUSE_SIZE);
    if (!voice->muted)
        av_log(voice->log_ctx, levels[level], "%s%s\n", voice->label, text);
}

VmafHipMessages ff_vmaf_hip_messages(VmafHipVoice *voice)
{
    return (VmafHipMessages){speak, voice};
}

void ff_vmaf_hip_say(VmafHipVoice *voice, VmafHipLevel level, const char *format, ...)
{
    char text[16384]; /* an error may show the graph of a whole ladder */
    va_list values;

    va_start(values, format);
    (void)vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    speak(voice, level, text);
}

void ff_vmaf_hip_warn(VmafHipVoice *voice, const char *code, const char *format, ...)
{
    char text[VMAF_HIP_CAUSE_SIZE];
    va_list values;

    va_start(values, format);
    (void)vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    /* A failure here comes again from vmafhip_finish. */
    vmafhip_warn(voice->scorer, code, text);
}
