/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A log as the page's script reads it: the type LogData in page/logs.js. */
#ifndef VH_TOOLS_REPORT_DATA_H
#define VH_TOOLS_REPORT_DATA_H

#include "tools/report/log_reader.h"

/* What the command line tells of a log. A video that is not named is NULL. */
typedef struct ReportNames {
    const char *label, *distorted, *reference;
} ReportNames;

/* Adds a JSON object that is safe inside a <script> element. */
void report_add_data(VhText *out, const ReportLog *log, const ReportNames *names);

#endif
