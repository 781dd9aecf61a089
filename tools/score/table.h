/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of the encodes, that of the BD-rates, and the lines under them. */
#ifndef VH_TOOLS_SCORE_TABLE_H
#define VH_TOOLS_SCORE_TABLE_H

#include "tools/score/grid.h"
#include "tools/score/groups.h"

/* All that the outputs are made of. */
typedef struct Outcome {
    const ScoreOptions *options;
    const Rows *rows;
    Groups groups;
} Outcome;

/* Both tables, and then what is wrong with each row, and the advice. */
void add_tables(VhText *out, const Outcome *outcome, const GridStyle *style);

/* Only the BD-rates, and why any is missing. */
void add_bd_table(VhText *out, const Outcome *outcome, const GridStyle *style);

#endif
