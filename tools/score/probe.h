/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Probes the videos before any is scored. */
#ifndef VH_TOOLS_SCORE_PROBE_H
#define VH_TOOLS_SCORE_PROBE_H

#include "tools/score/options.h"

/*
 * Fills in each video, or its problem, and gives each rendition of a manifest a row. It reads only
 * their starts, and nothing of a pipe. Says why if it fails.
 */
int probe_videos(const ScoreOptions *options, Rows *rows);

#endif
