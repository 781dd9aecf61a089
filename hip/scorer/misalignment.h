/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warns when a neighbouring reference frame keeps matching better than the paired one. */
#ifndef VH_SCORER_MISALIGNMENT_H
#define VH_SCORER_MISALIGNMENT_H

#include "vmafhip.h"

typedef struct VhMisalignmentCheck VhMisalignmentCheck;

/* NULL if memory is short. Release with free(). */
VhMisalignmentCheck *vh_misalignment_create(void);

/*
 * `record` is the record of the internal metric "thumbnail". Pairs come in order. Returns a warning
 * that lasts until the next call, or NULL.
 */
const char *vh_misalignment_add(VhMisalignmentCheck *check, int64_t frame, const void *record);

#endif
