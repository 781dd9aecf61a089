/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compares what two frames say of themselves: their colour tags and their fields. */
#ifndef VH_MATCH_TAGS_H
#define VH_MATCH_TAGS_H

#include "log/warnings.h"
#include "match/track.h"

/* Raises doubts. `raised` starts as 0, and keeps each doubt from coming twice. */
void vh_compare_tags(const VhShown *distorted, const VhShown *reference, unsigned *raised,
                     const VhWarner *warner);

#endif
