/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warns when a neighbouring reference frame keeps matching better than the paired one. */
#ifndef VH_SCORER_MISALIGNMENT_H
#define VH_SCORER_MISALIGNMENT_H

#include "metrics/instance.h"

typedef struct VhMisalignmentCheck VhMisalignmentCheck;

int vh_misalignment_create(VhMisalignmentCheck **created, const VhGeometry *geometry,
                           const VmafHipMessages *messages);
void vh_misalignment_destroy(VhMisalignmentCheck **destroyed);

/* The metric that makes the check's thumbnails. The engine must run it beside the features. */
VhInstance *vh_misalignment_instance(const VhMisalignmentCheck *check);

/*
 * Takes that instance's record of each pair, in order. Returns a warning that lasts until the next
 * call, or NULL.
 */
const char *vh_misalignment_add(VhMisalignmentCheck *check, int64_t frame, const void *record);

#endif
