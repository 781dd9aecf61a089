/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Intercepts a callee's messages, to keep the text of its first error. */
#ifndef VH_BASE_FIRST_ERROR_H
#define VH_BASE_FIRST_ERROR_H

#include <stdatomic.h>

#include "base/message.h"

typedef struct VhFirstError {
    VmafHipMessages messages; /* for the callee */
    VmafHipMessages user;
    bool holds_errors; /* otherwise the user gets them too */
    atomic_bool claimed, filled;
    char error[2048];
} VhFirstError;

/* The struct must not move afterwards, as its `messages` point to it. */
void vh_first_error_watch(VhFirstError *first_error, const VmafHipMessages *user,
                          bool holds_errors);

/* Keeps an error, if it is the first, without sending it. */
void vh_first_error_keep(VhFirstError *first_error, const char *error);

/* "" if there was none. */
const char *vh_first_error_text(const VhFirstError *first_error);

#endif
