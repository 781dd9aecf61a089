/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A summary of vmaf-hip score as the page's script reads it: the type Summary in page/rates.js. */
#ifndef VH_TOOLS_REPORT_SUMMARY_DATA_H
#define VH_TOOLS_REPORT_SUMMARY_DATA_H

#include "base/json.h"

void report_add_summary(VhText *out, json_t *summary);

#endif
