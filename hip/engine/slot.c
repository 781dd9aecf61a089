/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/slot.h"

#include <string.h>

int vh_slot_count(const VhEngineConfig *config, size_t slot_size, size_t budget, int most)
{
    if (config->frames_in_flight > 0)
        return VH_MIN(config->frames_in_flight, VH_MAX_SLOTS);
    return vh_clamp((int)(budget / slot_size), 2, VH_MIN(most, VH_MAX_SLOTS));
}

/* Slots are taken in turn, so that the same addresses recur and a captured graph fits again. */
VhSlot *vh_slot_take(VhEngine *engine)
{
    VhSlot *slot = &engine->slots[engine->next_slot];
    while (slot->state != VH_SLOT_FREE && !engine->status)
        vh_engine_wait(engine);
    if (engine->status)
        return NULL;
    engine->next_slot = (engine->next_slot + 1) % engine->n_slots;
    slot->state = VH_SLOT_FILLING;
    vh_packed_clear(&slot->packed);
    slot->n_tries = 0;
    return slot;
}

/* Fills in the slot's transfer, unless the picture is already there. */
static VhBuffer *choose_buffer(VhSlot *slot, int side, const VhTransfer *incoming)
{
    VhEngine *engine = slot->engine;
    const uint64_t id = incoming->frame.id;
    VhBuffer *last = side == VH_REFERENCE ? engine->last_reference : NULL;
    if (!incoming->planes)
        return NULL;
    const bool lacks_derived = last && slot->all && !last->for_all &&
                               engine->buffer_size > engine->layouts[VH_YUV_PART].size;
    if (last && id && id == engine->last_reference_id && !(incoming->planes & ~last->planes) &&
        !lacks_derived)
        return last;

    /* There is a buffer for every slot and every feed's history, so one has no user. */
    VhBuffer *buffer = vh_ring_take(&engine->rings[side]);
    if (engine->long_history)
        vh_ring_take(&engine->rings[VH_HISTORY_RING + side]);
    buffer->planes = incoming->planes;
    buffer->for_all = slot->all;
    slot->transfers[VH_YUV_PART][side] = *incoming;
    slot->transfers[VH_YUV_PART][side].to = buffer->memory;
    if (side == VH_REFERENCE) {
        engine->last_reference = buffer;
        engine->last_reference_id = id;
    }
    return buffer;
}

void vh_slot_attach(VhSlot *slot, int side, const VhTransfer *incoming)
{
    for (int part = 0; part < VH_PARTS; part++)
        slot->transfers[part][side].planes = 0;
    slot->transfers[VH_YUV_PART][side].frame.on_device = false;
    vh_buffer_hold(&slot->buffers[side][0], choose_buffer(slot, side, incoming));
    /* A side's two rings move together, so this also fits a reference that is there already. */
    if (incoming->planes)
        vh_buffer_hold(&slot->buffers[VH_HISTORY_RING + side][0],
                       slot->engine->rings[VH_HISTORY_RING + side]);
}

void vh_slot_recall(VhSlot *slot, int ring, VhBuffer **recent, int history)
{
    VhBuffer **buffers = slot->buffers[ring];
    for (int age = 0; age < history; age++) {
        vh_buffer_hold(&buffers[age + 1], recent[age]);
        vh_buffer_hold(&recent[age], buffers[age]);
    }
}

static bool stage(VhSlot *slot, const VhLayout *layout, VhTransfer transfers[2])
{
    const VhEngine *engine = slot->engine;
    if (slot->packed.memory)
        return vh_pack_frames(&slot->packed, engine->workers, engine->level, layout, transfers);
    return vh_stage(engine->workers, engine->level, layout, transfers);
}

bool vh_slot_stage(VhSlot *slot)
{
    const VhLayout *layouts = slot->engine->layouts;
    bool clamped = false;
    for (int part = 0; part < VH_PARTS; part++)
        if (part == VH_YUV_PART || layouts[part].size)
            clamped |= stage(slot, &layouts[part], slot->transfers[part]);
    return clamped;
}

static void point_to_pictures(const VhSlot *slot, int side, int target, VhPicture *pictures)
{
    const VhEngine *engine = slot->engine;
    for (int age = 0; age <= VH_MAX_PLANE_HISTORY; age++) {
        const VhBuffer *buffer = slot->buffers[side][age];
        const uint8_t *memory = buffer ? buffer->memory : NULL;
        if (target < 0)
            pictures[age] = vh_layout_picture(&engine->layouts[VH_YUV_PART], memory,
                                              buffer ? buffer->planes : 0);
        else
            pictures[age] =
                vh_layout_picture(&engine->targets[target].layout,
                                  buffer ? memory + engine->targets[target].offset : NULL,
                                  buffer ? VH_LUMA | VH_CHROMA : 0);
    }
    if (!engine->layouts[VH_RGB_PART].size || !slot->buffers[side][0])
        return;
    const uint8_t *memory =
        (uint8_t *)slot->buffers[side][0]->memory + engine->layouts[VH_YUV_PART].size;
    const VhPicture rgb =
        vh_layout_picture(&engine->layouts[VH_RGB_PART], memory, VH_LUMA | VH_CHROMA);
    memcpy(pictures->rgb, rgb.plane, sizeof rgb.plane);
    memory += engine->layouts[VH_RGB_PART].size;
    if (engine->layouts[VH_YUV_PART].geometry.colour[side].has_alpha)
        pictures->alpha =
            vh_layout_picture(&engine->layouts[VH_ALPHA_PART], memory, VH_LUMA).plane[0];
}

void vh_slot_point_job(const VhSlot *slot, int instance, VhJob *job)
{
    const VhEngine *engine = slot->engine;
    const VhStep *step = &engine->steps[instance];
    const bool derives = step->has_long_history || step->derived_offset;
    job->geometry = step->target < 0 ? &engine->layouts[VH_YUV_PART].geometry
                                     : &engine->targets[step->target].layout.geometry;
    point_to_pictures(slot, VH_DISTORTED, step->target, job->distorted);
    point_to_pictures(slot, VH_REFERENCE, step->target, job->reference);
    job->terms = step->mapped && vh_slot_paints(slot) ? slot->terms : NULL;
    for (int side = 0; side < 2; side++) {
        for (int age = 0; age <= VH_MAX_HISTORY; age++) {
            const VhBuffer *buffer =
                slot->buffers[step->has_long_history ? VH_HISTORY_RING + side : side][age];
            job->derived[side][age] =
                buffer && derives ? (uint8_t *)buffer->memory + step->derived_offset : NULL;
        }
    }
}

static bool has_turn(const VhSlot *slot, const VhStep *step)
{
    return slot->turn == VH_TURN_WHOLE ||
           slot->turn == (step->has_long_history ? VH_TURN_LATE : VH_TURN_EARLY);
}

bool vh_slot_runs(const VhSlot *slot, int instance)
{
    return slot->records->of[instance] && has_turn(slot, &slot->engine->steps[instance]);
}

/* A mapped instance must run itself, to fill its layers. */
static bool can_fuse(const VhSlot *slot, int primary, int fused)
{
    const VhInstance *own = slot->instances[primary], *other = slot->instances[fused];
    if (slot->engine->kind == VMAFHIP_BACKEND_CPU && !own->metric->fuses_on_cpu)
        return false;
    return own->metric->can_fuse && vh_slot_runs(slot, primary) && vh_slot_runs(slot, fused) &&
           !slot->engine->steps[fused].mapped && vh_same_target(own->target, other->target) &&
           own->metric->can_fuse(own->state, other->metric, other->state);
}

/* The instance that is fused into this one's run, or -1. */
static int fused_instance(const VhSlot *slot, int instance)
{
    int fused = 0;
    while (fused < slot->engine->n_steps && !can_fuse(slot, instance, fused))
        fused++;
    if (fused == slot->engine->n_steps)
        return -1;
    /* Results are added up, so only the first instance that can fuse it may do so. */
    for (int earlier = 0; earlier < instance; earlier++)
        if (can_fuse(slot, earlier, fused))
            return -1;
    return fused;
}

void vh_slot_point_results(const VhSlot *slot, int instance, uint8_t *results, VhJob *job)
{
    const VhStep *steps = slot->engine->steps;
    const int fused = fused_instance(slot, instance);
    job->results = results + steps[instance].results_offset;
    job->fused_results = fused < 0 ? NULL : results + steps[fused].results_offset;
}

bool vh_slot_is_fused(const VhSlot *slot, int instance)
{
    for (int primary = 0; primary < slot->engine->n_steps; primary++)
        if (can_fuse(slot, primary, instance) && fused_instance(slot, primary) == instance)
            return true;
    return false;
}

bool vh_slot_paints(const VhSlot *slot)
{
    const VhEngine *engine = slot->engine;
    for (int i = 0; i < engine->n_steps; i++)
        if (engine->steps[i].mapped)
            return slot->all && has_turn(slot, &engine->steps[i]);
    return false;
}

static bool wants_derived(const VhSlot *slot, int instance, int side)
{
    const VhNeeds *needs = &slot->instances[instance]->needs;
    const int history = side == VH_REFERENCE ? needs->reference_history : needs->distorted_history;
    const unsigned planes =
        side == VH_REFERENCE ? needs->reference_planes : needs->distorted_planes;
    return needs->derivation && planes && (slot->records->of[instance] || history);
}

bool vh_slot_derives(const VhSlot *slot, int instance, int side)
{
    const VhStep *steps = slot->engine->steps;
    if (!slot->transfers[VH_YUV_PART][side].planes)
        return false;
    if (steps[instance].has_long_history)
        return true;
    if (!wants_derived(slot, instance, side))
        return false;
    for (int earlier = 0; earlier < instance; earlier++)
        if (!steps[earlier].has_long_history &&
            steps[earlier].derived_offset == steps[instance].derived_offset &&
            wants_derived(slot, earlier, side))
            return false;
    return true;
}

void vh_slot_done(VhSlot *slot, bool complete)
{
    if (!complete)
        slot->records->state = VH_RECORDS_LOST;
    else if (!--slot->records->n_turns)
        slot->records->state = VH_RECORDS_COMPLETE;
    for (int ring = 0; ring < VH_RINGS; ring++) {
        for (int age = 0; age <= VH_MAX_HISTORY; age++)
            vh_buffer_hold(&slot->buffers[ring][age], NULL);
    }
    slot->state = VH_SLOT_FREE;
    vh_cond_broadcast(&slot->engine->progress);
}

void vh_slot_reduce(VhSlot *slot, void *local)
{
    VhEngine *engine = slot->engine;
    for (int i = 0; i < engine->n_steps; i++) {
        const VhInstance *instance = slot->instances[i];
        if (vh_slot_runs(slot, i)) {
            instance->metric->reduce(instance->state,
                                     slot->results + engine->steps[i].results_offset,
                                     slot->records->of[i], local);
        }
    }
    vh_lock(&engine->lock);
    vh_slot_done(slot, true);
    vh_unlock(&engine->lock);
}
