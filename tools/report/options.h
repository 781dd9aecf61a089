/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of vmaf-hip report. */
#ifndef VH_TOOLS_REPORT_OPTIONS_H
#define VH_TOOLS_REPORT_OPTIONS_H

#include "base/text.h"

/* Starts as zeros. A string that was not given is NULL. */
typedef struct ReportOptions {
    char **logs;
    const char **distorted, **labels; /* with room for every argument */
    int n_logs, n_distorted, n_labels;
    const char *output, *reference, *title, *map, *ffmpeg;
    const char *filters[2]; /* by side */
    VhText flags[2];        /* items */
    VhText features;
    bool wants_help, wants_pictures, wants_csv;
} ReportOptions;

extern const char report_help[];

/* Returns an exit status, after saying what is wrong. */
int report_options_parse(ReportOptions *options, int argc, char **argv);
void report_options_free(ReportOptions *options);

#endif
