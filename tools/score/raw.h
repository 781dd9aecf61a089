/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size, format and rate of raw YUV, which has no header to tell them. */
#ifndef VH_TOOLS_SCORE_RAW_H
#define VH_TOOLS_SCORE_RAW_H

#include "tools/score/options.h"

bool is_raw(const Video *video);

/*
 * Adds the flags that a raw video still lacks, or else its problem. They come from its row, the
 * options, its name, and last from `partner`, the video that it is scored with, which may be zeros.
 */
void add_raw_flags(Video *video, const ScoreOptions *options, const MediaInfo *partner);

#endif
