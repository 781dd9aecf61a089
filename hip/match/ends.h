/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What becomes of the frames that have no partner, at the start and at the end. */
#ifndef VH_MATCH_ENDS_H
#define VH_MATCH_ENDS_H

#include "match/match.h"

/* Whether so many frames of an input last longer than two of the slower input's. */
bool vh_is_too_long(const VhMatch *match, int side, int64_t count);

void vh_doubt_ends(VhMatch *match);

#endif
