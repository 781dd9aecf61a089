/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "core/trap.h"

#include <stdio.h>

void vh_trap_keep(VhTrap *trap, const char *error)
{
    if (atomic_exchange(&trap->claimed, true))
        return;
    (void)snprintf(trap->error, sizeof trap->error, "%s", error);
    trap->filled = true;
}

static void intercept(void *opaque, VmafHipLevel level, const char *text)
{
    VhTrap *trap = opaque;
    const bool is_error = level == VMAFHIP_ERROR;
    if (is_error)
        vh_trap_keep(trap, text);
    if (!is_error || !trap->holds_errors)
        vh_message(&trap->user, level, "%s", text);
}

void vh_trap_set(VhTrap *trap, const VmafHipMessages *user, bool holds_errors)
{
    trap->messages = (VmafHipMessages){intercept, trap};
    trap->user = *user;
    trap->holds_errors = holds_errors;
    atomic_init(&trap->claimed, false);
    atomic_init(&trap->filled, false);
}

const char *vh_trap_error(const VhTrap *trap)
{
    return trap->filled ? trap->error : "";
}
