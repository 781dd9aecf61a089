/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a log of vmaf_hip or libvmaf in JSON, XML or CSV, or a summary of vmaf-hip score. */
#ifndef VH_TOOLS_REPORT_LOG_READER_H
#define VH_TOOLS_REPORT_LOG_READER_H

#include "tools/report/log.h"

/* Says on the console why it fails. Free the log in either case. */
int report_log_read(ReportLog *log, const char *path);

#endif
