/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A metric that reads the reference alone, such as motion, has the same record in every rung of a
 * ladder that has seen the same earlier frames. The pair that brings a reference makes that record,
 * and the others take it. All of these calls but the first hold the engine's lock.
 */
#ifndef VH_ENGINE_SHARING_H
#define VH_ENGINE_SHARING_H

#include "engine/engine.h"

/* Picks the steps whose records are shared. */
void vh_sharing_plan(VhEngine *engine, const VhEngineConfig *config);

/* Gives a slot that has all its buffers its role. */
void vh_sharing_join(VhSlot *slot);

/* Whether the slot takes records that are not made yet. */
bool vh_sharing_must_wait(const VhSlot *slot);

/* Gives or takes them, as the slot ends. Returns whether its records are still `complete`. */
bool vh_sharing_leave(const VhSlot *slot, bool complete);

#endif
