/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Temporal padding: the frames before a title's first are the mirror image of those after it. An
 * instance with a long_history therefore cannot score the first pairs until later ones have come.
 * Those pairs go through a slot a second time, which is their late turn.
 */
#ifndef VH_ENGINE_TEMPORAL_PADDING_H
#define VH_ENGINE_TEMPORAL_PADDING_H

#include "engine/slot.h"

/* Starts as zeros. It is complete when it has one frame more than the history. */
typedef struct VhTemporalPadding {
    bool is_over;
    int n_frames;
    VhBuffer *derived[1 + VH_MAX_HISTORY][2]; /* by frame, then side */
    VhBuffer *backdrops[1 + VH_MAX_HISTORY];  /* the distorted frames, for an overlay; or NULL */
    VhRecords *waiting[1 + VH_MAX_HISTORY];   /* for their late turn; or NULL */
} VhTemporalPadding;

bool vh_padding_holds(const VhTemporalPadding *padding, const VhRecords *records);

/* The caller holds the engine's lock in these. */

/* Call it for each pair, once its slot has the pictures. It may set the slot's turn to early. */
void vh_padding_add(VhTemporalPadding *padding, VhSlot *slot);
/* Sets a slot up for the late turn of a waiting frame. */
void vh_padding_attach(VhTemporalPadding *padding, VhSlot *slot, int frame);
/* Releases the pictures. Records that still wait are never delivered, as they are incomplete. */
void vh_padding_end(VhTemporalPadding *padding);

#endif
