/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairing by timestamps. FFmpeg's framesync would lose the first or the last frame to their
 * rounding. */
#ifndef VH_MATCH_BY_TIME_H
#define VH_MATCH_BY_TIME_H

#include "match/match.h"

/* Beside the values of VmafHipMatch: the cursor has moved on, and the search goes on. */
enum { VH_MOVED = VH_FRAMED + 1, VH_BEYOND_REFERENCE };

/* Each takes one step for the next distorted frame. */
int vh_match_by_time(VhMatch *match);
int vh_match_by_index(VhMatch *match);

/* Makes the next distorted frame meet the one at the cursor. */
void vh_line_up_times(VhMatch *match);

int vh_move_cursor(VhMatch *match);

/* Notes the distance between two frames of a side. */
void vh_measure_step(VhMatch *match, int side, int64_t from, int64_t to);

/* On the distorted video's clock. */
int64_t vh_reference_time(const VhMatch *match, int64_t number);

#endif
