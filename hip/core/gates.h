/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gates: the limits fail_below and fail_above on pooled scores. */
#ifndef VH_CORE_GATES_H
#define VH_CORE_GATES_H

#include "core/outcome.h"

/* Either text may be NULL. */
int vh_gates_parse(VhOutcome *outcome, const char *below, const char *above);
int vh_gates_check_keys(const VhOutcome *outcome);

/* Adds an item to `missed` for each gate that is. */
int vh_gates_judge(const VhOutcome *outcome, VhText *missed);

#endif
