/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The progress of all batches together, on standard error. Any thread may report. */
#ifndef VH_TOOLS_SCORE_PROGRESS_H
#define VH_TOOLS_SCORE_PROGRESS_H

#include "base/thread.h"
#include "tools/score/options.h"

typedef struct Progress {
    VhLock lock;
    bool on_terminal, is_drawn;
    const char *key;
    double total, done; /* seconds of video, over all encodes */
    double n_frames;
    double start_time, last_time;
} Progress;

/* One pass's part in it. Starts as zeros but for the first three. */
typedef struct PassProgress {
    Progress *progress;
    int n_rungs;
    double seconds; /* of its encodes together */
    double done, score_sum, n_scores;
} PassProgress;

void progress_start(Progress *progress, const ScoreOptions *options, const Rows *rows);

/* A frame of the first rung, which stands for all. Its score may be NaN. */
void progress_add_frame(PassProgress *pass, double seconds, double score);

/* Counts its `seconds` as done. The caller has taken off those that must be scored again. */
void progress_end_pass(PassProgress *pass);
void progress_end(Progress *progress);

/* What a row adds to the total. */
double seconds_to_score(const Row *row);

#endif
