/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whole runs through the public API, on frames that are overwritten straight after each submit. */
#ifndef TESTS_SUPPORT_RUNS_H
#define TESTS_SUPPORT_RUNS_H

#include "support/pictures.h"

enum { RUN_MOST_FRAMES = 160, RUN_MOST_KEYS = 32 };

typedef struct RunScores {
    int status; /* the first failure */
    int n_frames, n_keys;
    double at[RUN_MOST_FRAMES][RUN_MOST_KEYS];
} RunScores;

typedef struct RunSetup {
    VmafHipConfig config; /* its messages are captured */
    const PlainClip *clip;
    int n_frames;                       /* the clip repeats up to this many; 0: once */
    VmafHipFormat distorted, reference; /* zeros: the clip's own */
    Padding padding;
} RunSetup;

void run_clip(const RunSetup *setup, RunScores *scores);

/* Of the first plane of a map that has 8 bits. */
double hash_of_map(const VmafHipScores *frame);

/* Adds what is ready, or with `wait` all that can be had. A map's hash counts as a last score. */
void collect_scores(VmafHip *scorer, bool wait, RunScores *scores);

/* Whether `got` holds the first frames of `expected`, bit for bit. */
bool scores_begin(const RunScores *expected, const RunScores *got);
/* Whether both runs succeeded, with the same scores. */
bool same_scores(const RunScores *expected, const RunScores *got);

#endif
