/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pictures in the backend's memory. Each side has a ring of them, which are used in turn. */
#ifndef VH_ENGINE_RING_H
#define VH_ENGINE_RING_H

#include <stdbool.h>

typedef struct VhBuffer {
    void *memory;
    unsigned planes;
    bool for_all; /* has all derived pictures, not just those that a skipped frame needs */
    int n_users;
    struct VhBuffer *next;
} VhBuffer;

/* Owns `memory` only if it succeeds. */
bool vh_ring_add(VhBuffer **ring, void *memory);
/* Removes any one buffer and returns its memory; NULL when the ring is empty. */
void *vh_ring_remove(VhBuffer **ring);

/* Moves the ring on to its next buffer that has no user. There must be one. */
VhBuffer *vh_ring_take(VhBuffer **ring);

/* Points *holder at `buffer`, and counts their users. Either may be NULL. */
void vh_buffer_hold(VhBuffer **holder, VhBuffer *buffer);

#endif
