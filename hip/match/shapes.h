/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the sizes of two videos say, where their pictures say nothing. */
#ifndef VH_MATCH_SHAPES_H
#define VH_MATCH_SHAPES_H

#include "match/doubter.h"
#include "match/track.h"

/* By side. If not, one has been cropped, padded or turned. */
bool vh_differ_only_in_scale(const VhTrack tracks[2]);

/* Fails unless the sizes are equal. */
int vh_refuse_sizes(const VmafHipFormat formats[2], bool needs_guard, const VhDoubter *doubter,
                    const VmafHipMessages *messages);

#endif
