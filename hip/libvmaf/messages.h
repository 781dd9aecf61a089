/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints messages and maps error codes as libvmaf does. */
#ifndef VH_LIBVMAF_MESSAGES_H
#define VH_LIBVMAF_MESSAGES_H

#include "base/message.h"
#include "libvmaf/api.h"

/* Prints the message, unless it is below `least`. */
void vh_print_message(enum VmafLogLevel least, VmafHipLevel level, const char *text);

/* For calls that have no context. They use the log level of the latest context. */
extern const VmafHipMessages vh_process_messages;
void vh_set_process_level(enum VmafLogLevel least);

#define vh_given_null() vh_fail(&vh_process_messages, -EINVAL, "%s is given a NULL", __func__)

/* libvmaf returns -EINVAL for any caller's mistake, such as a missing file or a small picture. */
int vh_libvmaf_status(int status);

#endif
