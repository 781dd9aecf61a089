/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notices when a neighbouring reference frame keeps matching better than the paired one. */
#ifndef VH_MATCH_MISALIGNMENT_H
#define VH_MATCH_MISALIGNMENT_H

#include "match/likeness.h"

typedef struct VhMisalignmentCheck VhMisalignmentCheck;

/* NULL if memory is short. Release with free(). */
VhMisalignmentCheck *vh_misalignment_create(void);

/* Takes each pair, in order. Returns a warning that lasts until the next call, or NULL. */
const char *vh_misalignment_add(VhMisalignmentCheck *check, int64_t frame,
                                const VhComparison *pair);

#endif
