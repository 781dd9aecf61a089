/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a ladder, and again in a plainer way for the rungs that it fails. */
#ifndef VH_TOOLS_SCORE_ATTEMPT_H
#define VH_TOOLS_SCORE_ATTEMPT_H

#include "tools/score/ladder.h"
#include "tools/score/progress.h"

typedef struct Scoring {
    const ScoreOptions *options;
    Rows *rows;
    Progress progress;
} Scoring;

/* Leaves no rung waiting, unless it is interrupted. */
void score_ladder(Scoring *scoring, const Ladder *ladder);

#endif
