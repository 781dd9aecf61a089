/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the report keeps of one encode, so that only one log at a time is held unpacked. */
#ifndef VH_TOOLS_REPORT_ENTRY_H
#define VH_TOOLS_REPORT_ENTRY_H

#include <string.h>

#include "log/log.h"
#include "tools/media/source.h"

enum { MOST_PICTURED = 3 };

/* The worst frame of a moment that may get pictures. */
typedef struct WorstFrame {
    int64_t row;
    int64_t numbers[2]; /* by side: of the frame in its video */
    int64_t frame;      /* as the log counts */
    double time;        /* NaN if the log has none */
    double quality;     /* higher is better */
    VhNamedValues scores;
} WorstFrame;

/* Starts as zeros, and the caller sets the first three. */
typedef struct ReportEntry {
    const char *label;
    MediaSource videos[2]; /* by side; a location is NULL if it is not known */
    const char *ffmpeg;    /* for the page's commands, or NULL */
    VhText data;           /* for the page's script; empty if the encode has no log */

    WorstFrame worst[MOST_PICTURED];
    int n_worst;
    VhText key; /* that ranks them */
    VhText conversion, colour[2];
    bool pairs_by_time; /* its frames did not meet one by one, and it does not say which did */
} ReportEntry;

/* The log must have a frame. `key` ranks the moments. If it is NULL or no quality, the log's first
 * quality does. */
int report_entry_fill(ReportEntry *entry, const VhLog *log, const char *key);
void report_entry_free(ReportEntry *entry);

static inline bool log_has_warning(const VhLog *log, const char *code)
{
    for (int i = 0; i < log->warnings.count; i++)
        if (!strcmp(log->warnings.items[i].code, code))
            return true;
    return false;
}

#endif
