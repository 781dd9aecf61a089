/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The clip's own score of cvvdp and xpsnr for any frames, where only their scores are left. */
#ifndef VH_SCORES_CLIP_SCORE_H
#define VH_SCORES_CLIP_SCORE_H

#include "log/table.h"

/* The aggregate that has the column's key, over the table's rows. NaN for any other metric. */
double vh_clip_score(const VhTable *table, int column);

#endif
