/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages and error codes in libvmaf's manner. */
#ifndef VH_LIBVMAF_MESSAGES_H
#define VH_LIBVMAF_MESSAGES_H

#include "base/message.h"
#include "libvmaf/api.h"

/* Prints the message, unless it is below `least`. */
void vh_print_message(enum VmafLogLevel least, VmafHipLevel level, const char *text);

/* For calls that have no context. They follow the level of the latest one. */
extern const VmafHipMessages vh_process_messages;
void vh_set_process_level(enum VmafLogLevel least);

#define vh_given_null() vh_fail(&vh_process_messages, -EINVAL, "%s is given a NULL", __func__)

/* libvmaf has -EINVAL for every mistake of the caller's, be it a missing file or a small picture.
 */
int vh_libvmaf_status(int status);

#endif
