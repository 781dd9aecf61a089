/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The gate on a score's drop from that of an earlier run. */
#ifndef VH_TOOLS_SCORE_BASELINE_H
#define VH_TOOLS_SCORE_BASELINE_H

#include "base/json.h"
#include "tools/score/options.h"

/* Starts as zeros. */
typedef struct Baseline {
    json_t *summary, *limits;
    json_t *by_names[2]; /* lists of its encodes: by their whole names, and by their files' own */
} Baseline;

/* Reads --baseline and --max-drop, if they are given. Says why if it fails. */
int baseline_read(Baseline *baseline, const ScoreOptions *options);
void baseline_free(Baseline *baseline);

/* Adds an error to a scored row for each limit that it misses, or that cannot be judged. */
void baseline_judge(const Baseline *baseline, const ScoreOptions *options, Row *row);

#endif
