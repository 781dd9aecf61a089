/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/sharing.h"

#include <string.h>

void vh_sharing_plan(VhEngine *engine, const VhEngineConfig *config)
{
    size_t room = VH_SHARED_RECORDS_SIZE;
    for (int i = 0; i < config->n_instances; i++) {
        const VhNeeds *needs = &config->instances[i]->needs;
        VhStep *step = &engine->steps[i];
        /* Without every_frame, a rung that skips the pair would make nothing. */
        step->shared = !needs->distorted_planes && needs->every_frame && !step->archived &&
                       !step->mapped && needs->record_size <= room;
        room -= step->shared ? needs->record_size : 0;
    }
}

void vh_sharing_join(VhSlot *slot)
{
    VhBuffer *const *references = slot->buffers[VH_REFERENCE];
    if (!references[0])
        return;
    VhSharedRecords *shared = &references[0]->shared;
    uint64_t history[VH_MAX_PLANE_HISTORY];
    for (int age = 0; age < VH_MAX_PLANE_HISTORY; age++)
        history[age] = references[age + 1] ? references[age + 1]->shared.serial : 0;
    if (slot->transfers[VH_REFERENCE].planes) {
        slot->role = VH_ROLE_MAKER;
        shared->serial = ++slot->engine->n_references;
        shared->state = VH_RECORDS_PENDING;
        memcpy(shared->history, history, sizeof history);
    } else if (!memcmp(shared->history, history, sizeof history)) {
        slot->role = VH_ROLE_TAKER;
    }
}

bool vh_sharing_must_wait(const VhSlot *slot)
{
    return slot->role == VH_ROLE_TAKER &&
           slot->buffers[VH_REFERENCE][0]->shared.state == VH_RECORDS_PENDING;
}

bool vh_sharing_leave(const VhSlot *slot, bool complete)
{
    if (slot->role == VH_ROLE_NONE)
        return complete;
    VhSharedRecords *shared = &slot->buffers[VH_REFERENCE][0]->shared;
    if (slot->role == VH_ROLE_MAKER)
        shared->state = complete ? VH_RECORDS_COMPLETE : VH_RECORDS_LOST;
    if (!complete || shared->state != VH_RECORDS_COMPLETE)
        return false;
    uint8_t *at = shared->bytes;
    for (int i = 0; i < slot->engine->n_steps; i++) {
        if (!slot->engine->steps[i].shared)
            continue;
        const size_t size = slot->instances[i]->needs.record_size;
        if (slot->role == VH_ROLE_MAKER)
            memcpy(at, slot->records->of[i], size);
        else
            memcpy(slot->records->of[i], at, size);
        at += size;
    }
    return true;
}
