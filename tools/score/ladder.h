/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Some encodes of one reference, and the flags and the graph that score them in one pass. */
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
    bool has_pipe, is_retry; /* either one rules out choosing a GPU decoder */
} Ladder;

/* The index after the last rung's is the reference's. */
static inline Video *ladder_input(const Ladder *ladder, int index)
{
    return index < ladder->n_rungs ? &ladder->rungs[index]->encode : ladder->rungs[0]->reference;
}

/* In the form of MediaGraph.description. Rung n writes PREFIXn.json, unless the prefix is NULL. */
void add_ladder_graph(VhText *graph, const ScoreOptions *options, const Ladder *ladder,
                      const char *log_prefix);

/* The ffmpeg command that does the same. */
void add_ladder_command(VhText *argv, const ScoreOptions *options, const Ladder *ladder,
                        const char *log_prefix);

#endif
