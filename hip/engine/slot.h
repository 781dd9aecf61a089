/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of a slot: it is taken, gets its pictures, runs on the backend, and yields records. */
#ifndef VH_ENGINE_SLOT_H
#define VH_ENGINE_SLOT_H

#include "engine/engine.h"

/* As many slots as fit in `budget` bytes, unless the user named a number. */
int vh_slot_count(const VhEngineConfig *config, size_t slot_size, size_t budget, int most);

/* The caller holds the engine's lock in these four. */

/* Waits for the next slot. NULL once the engine has failed. */
VhSlot *vh_slot_take(VhEngine *engine);
/*
 * Gives one side of the slot its buffers for `incoming`, whose `to` is not set yet. With no planes
 * in that, the side gets none.
 */
void vh_slot_attach(VhSlot *slot, int side, const VhTransfer *incoming);
/*
 * Attaches the `history` earlier buffers from `recent`, and shifts the current one into `recent`.
 */
void vh_slot_recall(VhSlot *slot, int ring, VhBuffer **recent, int history);
/* Frees the slot. Its records come out only if they are `complete`. */
void vh_slot_done(VhSlot *slot, bool complete);

static inline bool vh_slot_reads_device_frames(const VhSlot *slot)
{
    return slot->transfers[VH_YUV_PART][0].frame.on_device ||
           slot->transfers[VH_YUV_PART][1].frame.on_device;
}

/* Packs or copies the frames that are in host memory. Returns whether any sample was beyond its
 * depth. */
bool vh_slot_stage(VhSlot *slot);

/* Gives a job the pictures that an instance sees, and the room for its terms if its map is due. */
void vh_slot_point_job(const VhSlot *slot, int instance, VhJob *job);
/* Gives it its part of the backend's `results`, and that of an instance that is fused into it. */
void vh_slot_point_results(const VhSlot *slot, int instance, uint8_t *results, VhJob *job);
bool vh_slot_runs(const VhSlot *slot, int instance);
/* Whether it is fused into another instance's run. */
bool vh_slot_is_fused(const VhSlot *slot, int instance);
/* Whether the pair's map is made in this turn. */
bool vh_slot_paints(const VhSlot *slot);
/* Whether this instance is the one that makes the derived picture of a side's frame. */
bool vh_slot_derives(const VhSlot *slot, int instance, int side);

/* Turns the slot's results into its records, and frees it. */
void vh_slot_reduce(VhSlot *slot, void *local);

#endif
