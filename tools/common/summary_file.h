/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the JSON summary of vmaf-hip score, for a baseline or a report. */
#ifndef VH_TOOLS_COMMON_SUMMARY_FILE_H
#define VH_TOOLS_COMMON_SUMMARY_FILE_H

#include "base/json.h"

#define SUMMARY_VERSION 1

/*
 * Checks its shape, and takes out the secrets that release 1.0 left in. Says why if it fails.
 * `summary` starts as NULL, and the caller releases it in any case.
 */
int summary_parse(json_t **summary, const VhText *text, const char *path);

/* The same, from a file. */
int summary_read(json_t **summary, const char *path);

#endif
