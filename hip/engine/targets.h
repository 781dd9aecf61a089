/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How a feed makes the pictures of its models' conversion targets. Each lies in its frame's buffer.
 * The engine's workspace holds both frames at their own size, and then the converters' work. One is
 * enough, since frames are converted one after another.
 */
#ifndef VH_ENGINE_TARGETS_H
#define VH_ENGINE_TARGETS_H

#include "engine/engine.h"
#include "picture/converter.h"

/* Starts as zeros, and needs vh_converters_free in any case. */
typedef struct VhConverters {
    /* By side. Then: from the frame in its buffer, or at its own size. Then by target. */
    VhConverter of[2][2][VH_MAX_TARGETS];
    unsigned due[2][2]; /* by `all`, then side: a bit for each target that is read */
    size_t work_size;
} VhConverters;

/* The instances' targets, each once. Returns how many there are. */
int vh_list_targets(const VhEngineConfig *config, VhTarget targets[VH_MAX_TARGETS]);

/* `is_scaled` is by side: whether its frames reach their buffers through the scaler. */
int vh_converters_plan(VhConverters *converters, const VhEngineConfig *config,
                       const bool is_scaled[2]);
/* Gives the backend their tables. */
int vh_converters_join(VhConverters *converters, VhEngine *engine);
void vh_converters_free(VhConverters *converters);

/* Where a side's frame is kept at its own size. */
void *vh_unscaled_room(const VhEngine *engine, int side);

/* Converts the slot's new frames, or on a GPU writes the launches. */
void vh_slot_convert(const VhSlot *slot, VhExecutor *executor);

#endif
