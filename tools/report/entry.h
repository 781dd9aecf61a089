/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the report keeps of one encode, so that only one log at a time is held unpacked. */
#ifndef VH_TOOLS_REPORT_ENTRY_H
#define VH_TOOLS_REPORT_ENTRY_H

#include <string.h>

#include "compute/job.h"
#include "log/log.h"
#include "match/findings.h"
#include "tools/media/source.h"

enum { MOST_PICTURED = 3 };

/* The worst frame of a moment that may get pictures. */
typedef struct WorstFrame {
    int64_t row;
    int64_t frame; /* as the log counts */
    /* The reference frames of the pairs from `first` on, which are all that its map may read. */
    int64_t first, references[VH_MAX_HISTORY + 1];
    double time;    /* NaN if the log has none */
    double quality; /* higher is better */
    VhNamedValues scores;
} WorstFrame;

/* Starts as zeros, and the caller sets the first four. */
typedef struct ReportEntry {
    const char *label;
    MediaSource videos[2];  /* by side; a location is NULL if it is not known */
    const char *ffmpeg;     /* for the page's commands, or NULL */
    const json_t *segments; /* as in a summary, or NULL; only report_entry_fill reads it */
    VhText data;            /* for the page's script; empty if the encode has no log */

    WorstFrame worst[MOST_PICTURED];
    int n_worst;
    VhText key; /* that ranks them */
    VhText conversion, colour[2];
    VhFindings findings;
    int64_t skipped[2]; /* by side: what to add to the log's numbers to get the video's */
    bool by_time;       /* the log does not tell those numbers, so frames are found by time */
} ReportEntry;

/*
 * The log must have a frame, and a valid match if it has one. `key` ranks the moments. If it is
 * NULL or no quality, the log's first quality does.
 */
int report_entry_fill(ReportEntry *entry, const VhLog *log, const char *key);
void report_entry_free(ReportEntry *entry);

/* False if a log's "match" is not as the filter writes it. Takes NULL. */
bool report_read_match(VhFindings *findings, json_t *match);

/* Adds FFmpeg's filters for a turn and a crop, each with a comma before it. */
void report_add_framing(VhText *chain, VhFraming framing);

static inline bool log_has_warning(const VhLog *log, const char *code)
{
    for (int i = 0; i < log->warnings.count; i++)
        if (!strcmp(log->warnings.items[i].code, code))
            return true;
    return false;
}

#endif
