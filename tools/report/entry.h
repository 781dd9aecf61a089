/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the report keeps of one encode, so that only one log at a time is held unpacked. */
#ifndef VH_TOOLS_REPORT_ENTRY_H
#define VH_TOOLS_REPORT_ENTRY_H

#include "log/log.h"

enum { MOST_SHOTS = 3 };

/* How a video was read for scoring. Each member is borrowed, and NULL if it is not known. */
typedef struct ReportVideo {
    const char *location; /* for FFmpeg */
    const VhText *flags;  /* items, for before its -i */
    const char *filter;
} ReportVideo;

/* A worst moment that may get pictures. */
typedef struct Shot {
    int64_t row;
    int64_t numbers[2]; /* by side: of the frame in its video, if frames met in their order */
    int64_t frame;      /* as the log counts */
    double time;        /* NaN if the log has none */
    double quality;     /* higher is better */
    VhNamedValues scores;
} Shot;

/* Starts as zeros, and the caller sets the first two. */
typedef struct ReportEntry {
    const char *label;
    ReportVideo videos[2]; /* by side */
    VhText data;           /* for the page's script; empty if the encode has no log */

    Shot shots[MOST_SHOTS];
    int n_shots;
    VhText key; /* that ranks them */
    VhText conversion, colour[2];
    double first_time; /* of the title's first pair, or NaN */
    bool by_content;
} ReportEntry;

/* The log must have a frame. `key` ranks the shots. If it is NULL or no quality, the log's first
 * quality does. */
int report_entry_fill(ReportEntry *entry, const VhLog *log, const char *key);
void report_entry_free(ReportEntry *entry);

#endif
