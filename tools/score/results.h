/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the log that an encode's scorer holds to its row. */
#ifndef VH_TOOLS_SCORE_RESULTS_H
#define VH_TOOLS_SCORE_RESULTS_H

#include "scorer/result.h"
#include "tools/score/options.h"

/* Copies scores, warnings, errors and the report's data. The log may have no frames. */
int take_results(const ScoreOptions *options, Row *row, const VhLog *log);

#endif
