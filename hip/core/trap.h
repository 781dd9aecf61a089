/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stands between a callee and the user's messages, to learn the words of its first error. */
#ifndef VH_CORE_TRAP_H
#define VH_CORE_TRAP_H

#include <stdatomic.h>

#include "runtime/message.h"

typedef struct VhTrap {
    VmafHipMessages messages; /* for the callee */
    VmafHipMessages user;
    bool holds_errors; /* otherwise the user gets them too */
    atomic_bool claimed, filled;
    char error[2048];
} VhTrap;

/* The trap must not move afterwards. */
void vh_trap_set(VhTrap *trap, const VmafHipMessages *user, bool holds_errors);

/* Keeps an error, if it is the first, without sending it. */
void vh_trap_keep(VhTrap *trap, const char *error);

/* "" if there was none. */
const char *vh_trap_error(const VhTrap *trap);

#endif
