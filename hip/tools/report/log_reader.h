/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a log for the report: vmaf_hip's json, jsonl or chunk, or libvmaf's JSON. */
#ifndef VH_TOOLS_REPORT_LOG_READER_H
#define VH_TOOLS_REPORT_LOG_READER_H

#include "base/text.h"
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
    VhText version, backend, device;
    VhWarnings warnings;
    VhText errors; /* items */
    bool last_line_cut;
} ReportLog;

/* Says on the console why it fails. Free the log in either case. */
int report_log_read(ReportLog *log, const char *path);
void report_log_free(ReportLog *log);

#endif
