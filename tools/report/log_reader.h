/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a log of vmaf_hip or libvmaf in JSON, XML or CSV, or a summary of vmaf-hip score. */
#ifndef VH_TOOLS_REPORT_LOG_READER_H
#define VH_TOOLS_REPORT_LOG_READER_H

#include "log/read.h"

/*
 * Fills an empty log, or `summary` if the file is one and that is not NULL. Says on the console why
 * it fails. Free both in any case.
 */
int report_log_read(VhLog *log, json_t **summary, const char *path);

/* The readers that it calls. `text` is UTF-8. */
int read_xml_log(VhLog *log, const char *path, const char *text);
int read_csv_log(VhLog *log, const char *path, const char *text);

/* Says what the fault is, if there is one. `kind` is such as "an XML log". */
int check_fault(const VhFault *fault, const char *path, const char *kind, int64_t line);

#endif
