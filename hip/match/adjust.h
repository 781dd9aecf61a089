/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns, crops and converts a frame on its way to the engine. */
#ifndef VH_MATCH_ADJUST_H
#define VH_MATCH_ADJUST_H

#include "match/match.h"

typedef struct VhAdjusted {
    VmafHipFrame frame;
    VmafHipFormat format; /* to which the frame may point */
    bool is_copy;         /* it lies in memory that the next frame of its input takes */
} VhAdjusted;

/* For a frame of the pair that the match has made last. */
int vh_match_adjust(VhMatch *match, int side, const VmafHipFrame *frame, VhAdjusted *adjusted);

#endif
