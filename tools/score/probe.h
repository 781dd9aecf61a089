/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What ffprobe tells of the videos. */
#ifndef VH_TOOLS_SCORE_PROBE_H
#define VH_TOOLS_SCORE_PROBE_H

#include "tools/score/options.h"

/* Fills in each video, or its problem. It reads only their heads, several at a time. */
void probe_videos(const ScoreOptions *options, Rows *rows);

/* Reads the encode to its end. */
void measure_bit_rate(const ScoreOptions *options, Row *row);

#endif
