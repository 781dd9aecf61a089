/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One pass over a ladder's inputs, through the filter. */
#ifndef VH_TOOLS_SCORE_PASS_H
#define VH_TOOLS_SCORE_PASS_H

#include "tools/score/machine.h"
#include "tools/score/progress.h"

/* What all passes share. */
typedef struct Scoring {
    const ScoreOptions *options;
    Progress progress;
    Machine machine;
    bool has_many_passes;
} Scoring;

/*
 * Gives each row its results, or leaves it pending if a retry alone or with software decoding may
 * do better. Returns whether any input was decoded in hardware, or was meant to be. The ladder's
 * GPU is not read: the pass takes one that is free.
 */
bool run_pass(Scoring *scoring, const Ladder *ladder);

#endif
