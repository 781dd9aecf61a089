/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the pairs of a match whose crops are known, and has each one checked. */
#ifndef VH_MATCH_PAIRS_H
#define VH_MATCH_PAIRS_H

#include "match/match.h"

/* As vmafhip_match. The reference frame is at the cursor. */
int vh_match_next_pair(VhMatch *match);

/* Of a frame that a track holds, as it is framed. It keeps `cells`. */
VhSignature vh_match_signature(VhMatch *match, int side, int64_t number, uint16_t *cells);

/* Gives the guard the frames that it has not had yet. */
void vh_match_sign(VhMatch *match);

/* The numbers are those of a pair, by side. */
void vh_match_inspect_colour(VhMatch *match, const int64_t numbers[2], bool is_first);

#endif
