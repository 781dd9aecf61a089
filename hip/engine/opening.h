/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A feed's first pairs. Their archive_history is the mirror image of later ones, so the instances
 * that have one get a second, late turn in a slot once those have come.
 */
#ifndef VH_ENGINE_OPENING_H
#define VH_ENGINE_OPENING_H

#include "engine/slot.h"

/* Starts as zeros. It is whole with one frame more than the history. */
typedef struct VhOpening {
    bool is_over;
    int n_frames;
    VhBuffer *archived[1 + VH_MAX_HISTORY][2]; /* by frame, then side */
    VhBuffer *backdrops[1 + VH_MAX_HISTORY];   /* the distorted frames, for an overlay; or NULL */
    VhRecords *waiting[1 + VH_MAX_HISTORY];    /* for their late turn; or NULL */
} VhOpening;

bool vh_opening_holds(const VhOpening *opening, const VhRecords *records);

/* The caller holds the engine's lock in these. */

/* For each pair's slot, once it has its pictures. May make its turn the early one. */
void vh_opening_add(VhOpening *opening, VhSlot *slot);
/* Makes a slot the late turn of a frame that waits. */
void vh_opening_attach(VhOpening *opening, VhSlot *slot, int frame);
/* Lets go of the pictures. Records that still wait stay held, since they can never be complete. */
void vh_opening_end(VhOpening *opening);

#endif
