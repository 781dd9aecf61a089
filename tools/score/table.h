/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table and the lines under it, as cells that the terminal and Markdown both show. */
#ifndef VH_TOOLS_SCORE_TABLE_H
#define VH_TOOLS_SCORE_TABLE_H

#include "tools/score/groups.h"

/* All that the outputs are made of. */
typedef struct Outcome {
    const ScoreOptions *options;
    const Rows *rows;
    Comparisons comparisons;
} Outcome;

/* Adds a row's cells as items, or for NULL the titles. Returns how many at the left are text. */
int add_cells(VhText *cells, const Outcome *outcome, const Row *row);

/* Adds as items the BD-rates, what is wrong with each row, and the advice. */
void add_remarks(VhText *lines, const Outcome *outcome);

/* Aligned, with control characters spelled out. */
void add_plain_table(VhText *out, const Outcome *outcome);

#endif
