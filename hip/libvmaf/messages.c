/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/messages.h"

#include <stdatomic.h>

static _Atomic enum VmafLogLevel process_level = VMAF_LOG_LEVEL_INFO;

void vh_print_message(enum VmafLogLevel least, VmafHipLevel level, const char *text)
{
    static const struct {
        int rank;
        const char *word;
    } levels[] = {
        [VMAFHIP_ERROR] = {VMAF_LOG_LEVEL_ERROR, "ERROR"},
        [VMAFHIP_WARNING] = {VMAF_LOG_LEVEL_WARNING, "WARNING"},
        [VMAFHIP_INFO] = {VMAF_LOG_LEVEL_INFO, "INFO"},
        [VMAFHIP_VERBOSE] = {VMAF_LOG_LEVEL_DEBUG, "DEBUG"},
    };
    if (levels[level].rank <= (int)least)
        (void)fprintf(stderr, "libvmaf %s %s\n", levels[level].word, text);
}

static void print_for_process(void *opaque, VmafHipLevel level, const char *text)
{
    (void)opaque;
    vh_print_message(process_level, level, text);
}

const VmafHipMessages vh_process_messages = {print_for_process, NULL};

void vh_set_process_level(enum VmafLogLevel least)
{
    process_level = least;
}

int vh_libvmaf_status(int status)
{
    if (status >= 0)
        return 0;
    const bool has_own_meaning =
        status == -ENOMEM || status == -ENODEV || status == -EIO || status == -ETIMEDOUT;
    return has_own_meaning ? status : -EINVAL;
}
