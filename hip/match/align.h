/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The option align: finds a constant offset between the inputs from their first frames. */
#ifndef VH_MATCH_ALIGN_H
#define VH_MATCH_ALIGN_H

#include "match/match.h"

/* Refuses to have the caller hold more frames than memory allows. */
int vh_align_check_memory(const VhMatch *match, const VmafHipMessages *messages);

/* Asks for frames, and then sets the offset, clears match->align and returns VH_MOVED. */
int vh_align(VhMatch *match);

#endif
