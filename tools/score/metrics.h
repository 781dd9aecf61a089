/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From --metric to the filter's options, and to the keys that its logs will have. */
#ifndef VH_TOOLS_SCORE_METRICS_H
#define VH_TOOLS_SCORE_METRICS_H

#include "tools/score/options.h"

/* Also checks the gates' keys. Says why if it fails. */
int score_choose_metrics(ScoreOptions *options);

#endif
