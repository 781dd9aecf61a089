/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A log as the page's script reads it: the type LogData in page/logs.js. */
#ifndef VH_TOOLS_REPORT_DATA_H
#define VH_TOOLS_REPORT_DATA_H

#include "tools/report/entry.h"

void report_add_data(VhText *out, const VhLog *log, const ReportEntry *entry);

/* The type About in page/metrics.js. */
void report_add_about(VhText *out, const char *key);

/* The type Matching in page/notices.js, from a log's or a summary's members. Either may be NULL. */
void report_add_matching(VhText *out, json_t *match, const json_t *events);

/* Whether a doubt says that the scores are wrong. */
bool report_is_fatal(const char *code);

#endif
