/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The gates that the filter does not judge: doubts, and the drop from an earlier run. */
#ifndef VH_TOOLS_SCORE_VERDICTS_H
#define VH_TOOLS_SCORE_VERDICTS_H

#include "base/json.h"
#include "tools/score/options.h"

/* Starts as zeros. */
typedef struct Baseline {
    json_t *summary, *limits;
} Baseline;

/* Reads --baseline and --max-drop, if they are given. Says why if it fails. */
int baseline_read(Baseline *baseline, const ScoreOptions *options);
void baseline_free(Baseline *baseline);

/* Adds an error to the row for each gate that it misses. */
void judge_row(const ScoreOptions *options, const Baseline *baseline, Row *row);

bool is_allowed(const ScoreOptions *options, const VhWarning *warning);

#endif
