/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages to the library's user. */
#ifndef VH_BASE_MESSAGE_H
#define VH_BASE_MESSAGE_H

#include <errno.h>

#include "base/c_locale.h"
#include "vmafhip.h"

/* Allocates nothing, so it can report a lack of memory. Text beyond 4 KiB is cut. */
void vh_message(const VmafHipMessages *to, VmafHipLevel level, const char *format, ...)
    VH_PRINTF(3, 4);

/* Sends an error and yields `code`, a negative errno. */
#define vh_fail(to, code, ...) (vh_message(to, VMAFHIP_ERROR, __VA_ARGS__), (code))
#define vh_out_of_memory(to) vh_fail(to, -ENOMEM, "out of host memory")

#endif
