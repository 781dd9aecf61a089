/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ways in which a logged pair might be found again, since a log does not say how frames met. */
#ifndef VH_TOOLS_REPORT_WAYS_H
#define VH_TOOLS_REPORT_WAYS_H

#include "tools/report/first_frame.h"

enum { MOST_WAYS = 20 };

/* Members are by side. */
typedef struct Way {
    int kind; /* what suits one moment of a log mostly suits the others */
    bool counts_frames;
    double times[2];
    double seeks[2]; /* 0 to decode from the start */
} Way;

/* The likeliest and quickest first. Returns how many there are. */
int list_ways(Way ways[MOST_WAYS], const ReportEntry *entry, const Shot *shot,
              const FirstFrame firsts[2], int history);

/*
 * Adds the filters that leave `history` + 1 frames of a side: those that end with the shot's, or
 * else the title's first.
 */
void add_lookup(VhText *graph, const Way *way, int side, const Shot *shot, double rate,
                int history);

#endif
