/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader of each format. Each says why it fails. */
#ifndef VH_TOOLS_REPORT_LOG_FORMATS_H
#define VH_TOOLS_REPORT_LOG_FORMATS_H

#include "tools/report/log.h"

/* Also jsonl, chunks and summaries. */
int read_json_log(ReportLog *log, const char *path, VhScanner *scanner);

/* `text` is UTF-8. */
int read_xml_log(ReportLog *log, const char *path, const char *text);
int read_csv_log(ReportLog *log, const char *path, const char *text);

#endif
