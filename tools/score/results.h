/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the filter's log of an encode to its row. */
#ifndef VH_TOOLS_SCORE_RESULTS_H
#define VH_TOOLS_SCORE_RESULTS_H

#include "tools/score/options.h"

/* What a log says of its run. */
typedef enum LogFinding { LOG_MISSING, LOG_OF_A_FAILURE, LOG_DOUBTS_LADDER, LOG_SOUND } LogFinding;

/*
 * Replaces the row's scores, warnings, errors and data for the report with copies from the log,
 * which may have no frames. LOG_MISSING, after a message, if memory is short.
 */
LogFinding take_results(const ScoreOptions *options, Row *row, const VhLog *log);

/* The same from a JSON file, which may be missing. */
LogFinding take_log(const ScoreOptions *options, Row *row, const char *path);

#endif
