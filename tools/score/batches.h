/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scores the rows: as ladders that fit the memory, several at a time. */
#ifndef VH_TOOLS_SCORE_BATCHES_H
#define VH_TOOLS_SCORE_BATCHES_H

#include "tools/score/options.h"

/* A row that cannot be scored has its cause. Fails, saying why, only if nothing can start. */
int score_rows(const ScoreOptions *options, Rows *rows);

/* Prints the commands instead. */
void print_commands(const ScoreOptions *options, Rows *rows);

#endif
