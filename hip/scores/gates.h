/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gates: the limits fail_below and fail_above on pooled scores. */
#ifndef VH_SCORES_GATES_H
#define VH_SCORES_GATES_H

#include "scores/scoresheet.h"

/* Either text may be NULL. */
int vh_gates_parse(VhScoresheet *sheet, const char *below, const char *above);
int vh_gates_check_keys(const VhScoresheet *sheet);

/* Adds an item to `missed` for each gate that is. */
int vh_gates_judge(const VhScoresheet *sheet, VhText *missed);

#endif
