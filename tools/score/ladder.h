/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ffmpeg command that scores a batch: some encodes of one reference. */
#ifndef VH_TOOLS_SCORE_LADDER_H
#define VH_TOOLS_SCORE_LADDER_H

#include "tools/score/options.h"

enum { MOST_RUNGS = 256 };

typedef struct Gpu {
    VmafHipBackend backend; /* auto: the filter chooses */
    int index;
} Gpu;

typedef struct Ladder {
    Row *rungs[MOST_RUNGS];
    int n_rungs;
    Gpu gpu;
    bool may_use_hardware; /* to decode */
    bool reports_progress;
    const char *log_prefix; /* rung n writes PREFIXn.json */
} Ladder;

/* Adds the command's words. Returns whether any input is decoded on a GPU. */
bool add_ladder_command(VhText *words, const ScoreOptions *options, const Ladder *ladder);

#endif
