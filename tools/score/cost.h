/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rough estimates of what scoring takes. They decide where and when a row runs, and no score. */
#ifndef VH_TOOLS_SCORE_COST_H
#define VH_TOOLS_SCORE_COST_H

#include "tools/score/ladder.h"

/* Over all its frames; infinite if its length is not known. */
double pixels_to_score(const Row *row);

/* Whether the pass has one frame; whether it has a few seconds at most. */
bool is_still(const Ladder *ladder);
bool is_short(const Ladder *ladder);

/* Those of the waiting rows' videos that a GPU may decode. */
double pixels_for_hardware(const Rows *rows);

/* The bytes of the frames that its decoder and matching hold. */
double host_memory_for(const Video *video);

/* Likewise on the GPU, with the scorers' own. */
double device_memory_for(const ScoreOptions *options, const Ladder *ladder);

/* Whether the cores would score the waiting rows before a GPU has made up for its start. */
bool is_small_job(const ScoreOptions *options, const Rows *rows);

#endif
