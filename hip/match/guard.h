/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The checks that look at thumbnails of each pair: for misaligned frames, and for a wrong input.
 */
#ifndef VH_MATCH_GUARD_H
#define VH_MATCH_GUARD_H

#include "metrics/instance.h"

typedef struct VhGuard VhGuard;

/* Its text is NULL if there is no doubt, and else lasts until the next call. */
typedef struct VhDoubt {
    const char *code, *text;
} VhDoubt;

int vh_guard_create(VhGuard **created, const VhGeometry *geometry, const VmafHipMessages *messages);
void vh_guard_destroy(VhGuard **destroyed);

/* The metric that makes the thumbnails. The engine must run it beside the features. */
VhInstance *vh_guard_instance(const VhGuard *guard);

/* Takes that instance's record of each pair, in order. */
VhDoubt vh_guard_add(VhGuard *guard, int64_t frame, const void *record);

/* What only the whole run shows. */
VhDoubt vh_guard_conclude(VhGuard *guard);

#endif
