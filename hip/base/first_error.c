/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/first_error.h"

#include <stdio.h>

void vh_first_error_keep(VhFirstError *first_error, const char *error)
{
    if (atomic_exchange(&first_error->claimed, true))
        return;
    (void)snprintf(first_error->error, sizeof first_error->error, "%s", error);
    first_error->filled = true;
}

static void intercept(void *opaque, VmafHipLevel level, const char *text)
{
    VhFirstError *first_error = opaque;
    const bool is_error = level == VMAFHIP_ERROR;
    if (is_error)
        vh_first_error_keep(first_error, text);
    if (!is_error || !first_error->holds_errors)
        vh_message(&first_error->user, level, "%s", text);
}

void vh_first_error_watch(VhFirstError *first_error, const VmafHipMessages *user, bool holds_errors)
{
    first_error->messages = (VmafHipMessages){intercept, first_error};
    first_error->user = *user;
    first_error->holds_errors = holds_errors;
    atomic_init(&first_error->claimed, false);
    atomic_init(&first_error->filled, false);
}

const char *vh_first_error_text(const VhFirstError *first_error)
{
    return first_error->filled ? first_error->error : "";
}
