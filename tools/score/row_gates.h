/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The gates that a table of pairs gives a row of its own. */
#ifndef VH_TOOLS_SCORE_ROW_GATES_H
#define VH_TOOLS_SCORE_ROW_GATES_H

#include "tools/score/options.h"

/*
 * If any row has gates, gives each row its own, and those of the command line that they do not
 * replace. It checks them, and says why if it fails.
 */
int choose_row_gates(const ScoreOptions *options, Rows *rows);

/* Adds an error for each gate that the row misses, unless the filter has done so. */
int judge_row_gates(const ScoreOptions *options, Row *row, const VhTable *table);

#endif
