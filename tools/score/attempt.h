/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scores a ladder, and retries the rungs that fail: with software decoding, then each alone. */
#ifndef VH_TOOLS_SCORE_ATTEMPT_H
#define VH_TOOLS_SCORE_ATTEMPT_H

#include "tools/score/pass.h"

/* Leaves no rung pending, unless it is interrupted. */
void score_ladder(Scoring *scoring, const Ladder *ladder);

/* Whether a GPU has been wrong, and the user has not asked for one. */
bool must_start_over(const ScoreOptions *options);

#endif
