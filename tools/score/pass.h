/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One pass over a ladder's inputs, through the filter. */
#ifndef VH_TOOLS_SCORE_PASS_H
#define VH_TOOLS_SCORE_PASS_H

#include "tools/media/devices.h"
#include "tools/score/ladder.h"
#include "tools/score/progress.h"

/* What one thread's passes share. */
typedef struct Scoring {
    const ScoreOptions *options;
    Progress *progress;
    MediaDevices devices;
} Scoring;

/*
 * Gives each row its results, or leaves it pending if a retry alone or with software decoding may
 * do better. Returns whether any input was decoded in hardware, or was meant to be.
 */
bool run_pass(Scoring *scoring, const Ladder *ladder);

#endif
