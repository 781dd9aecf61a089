/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of vmaf-hip plan. */
#ifndef VH_TOOLS_PLAN_OPTIONS_H
#define VH_TOOLS_PLAN_OPTIONS_H

#include "base/text.h"
#include "tools/plan/split.h"

/* Starts as zeros. Paths are absolute, as a remote job starts in another folder. */
typedef struct PlanOptions {
    bool wants_help;
    VhText paths[N_INPUTS], folder, ffmpeg;
    const char *filters[N_INPUTS]; /* or NULL */
    SplitRules rules;
    int64_t preroll, n_gpus;
    VhText settings;    /* the filter's ":KEY=VALUE"s, escaped for a graph */
    VhText allowed;     /* the codes of doubts */
    VhText input_flags; /* an argv */
    VhText literal_flags[N_INPUTS];
    MediaInfo infos[N_INPUTS]; /* for the stream that tools/media reads */
    bool decodes_with_cuda;
    bool has_fixed_pairs, lacks_guard;
} PlanOptions;

/* Returns an exit status, after saying what is wrong. */
int plan_options_parse(PlanOptions *options, int argc, char **argv);
void plan_options_free(PlanOptions *options);

#endif
