/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A log as the report holds it, whatever its format was. */
#ifndef VH_TOOLS_REPORT_LOG_H
#define VH_TOOLS_REPORT_LOG_H

#include "base/json.h"
#include "log/named_values.h"
#include "log/warnings.h"

/* A value for each frame. It is NaN where the log has none. */
typedef struct ReportColumn {
    char *key;
    double *values;
} ReportColumn;

enum { COLUMN_FRAME, COLUMN_TIME, COLUMN_REFERENCE, COLUMN_FIRST_SCORE };

typedef struct ReportLog {
    int64_t n_frames, capacity;
    int n_columns;
    ReportColumn *columns;
    VhNamedValues aggregates;
    double align_offset; /* NaN if align was not used */
    double unscored_frames;
    VhText version, backend, device, conversion;
    VhText colour[2]; /* by side, as the filter's options take it */
    VhWarnings warnings;
    VhText errors; /* items */
    bool last_line_cut;
    json_t *summary; /* if the file is one of vmaf-hip score, and so has no frames */

    const char *expected; /* in place of what a call below has refused */
    bool out_of_memory;
} ReportLog;

/* Free the log even if this fails. */
bool report_log_start(ReportLog *log);
void report_log_free(ReportLog *log);

/* A column, which is added if it is new, or -1. `place` is its likely place among the scores. */
int report_log_column(ReportLog *log, const char *key, int64_t place);

/* Readers fill in the row after the last, and then commit it. */
static inline void report_log_set(const ReportLog *log, int column, double value)
{
    log->columns[column].values[log->n_frames] = value;
}
bool report_log_commit(ReportLog *log);

/* Takes one of the tags that a log gives for the input of this role. */
void report_log_add_colour(ReportLog *log, const char *role, const char *tag, const char *name);

#endif
