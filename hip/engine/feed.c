/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pair's way through the engine: a slot, buffers for its pictures, and its records. */
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "engine/backend.h"

enum { RECORD_ALIGN = 16 };

struct VhFeed {
    VhEngine *engine;
    VhEngineConfig config;
    unsigned planes[2][2]; /* by `all`, then side */
    int history[2];
    bool warned_of_clamping, sent_failure;

    VhBuffer *recent[2][VH_MAX_HISTORY];
    VhRecords *oldest, **queue_end;
};

static bool same_format(const VmafHipFormat *a, const VmafHipFormat *b)
{
    return a->width == b->width && a->height == b->height && a->depth == b->depth &&
           a->shift == b->shift && a->chroma == b->chroma && a->packing == b->packing;
}

static bool can_share(const VhEngineConfig *a, const VhEngineConfig *b)
{
    bool same = a->n_instances == b->n_instances && same_format(&a->reference, &b->reference) &&
                a->geometry.depth == b->geometry.depth &&
                a->geometry.chroma == b->geometry.chroma && a->backend == b->backend &&
                a->device == b->device && a->cuda_context == b->cuda_context;
    for (int i = 0; same && i < a->n_instances; i++)
        same = vh_instance_same(a->instances[i], b->instances[i], false);
    return same;
}

static void note_needs(VhFeed *feed)
{
    const unsigned present = (1U << feed->config.geometry.n_planes) - 1;
    for (int i = 0; i < feed->config.n_instances; i++) {
        const VhNeeds *needs = &feed->config.instances[i]->needs;
        const unsigned planes[2] = {needs->distorted_planes, needs->reference_planes};
        const int history[2] = {needs->distorted_history, needs->reference_history};
        for (int side = 0; side < 2; side++) {
            feed->history[side] = VH_MAX(feed->history[side], history[side]);
            feed->planes[true][side] |= planes[side] & present;
            if (needs->every_frame || history[side])
                feed->planes[false][side] |= planes[side] & present;
        }
    }
}

/* Holds the lock. */
static int send_failure(VhFeed *feed)
{
    const VhEngine *engine = feed->engine;
    if (!feed->sent_failure) {
        vh_message(&feed->config.messages, VMAFHIP_ERROR, "the %s backend failed: %s",
                   vh_backend_name(engine->kind), engine->error);
    }
    feed->sent_failure = true;
    return engine->status;
}

static int lock_and_send_failure(VhFeed *feed)
{
    vh_lock(&feed->engine->lock);
    const int status = send_failure(feed);
    pthread_mutex_unlock(&feed->engine->lock);
    return status;
}

int vh_feed_open(VhFeed **opened, const VhEngineConfig *config)
{
    *opened = NULL;
    VhFeed *feed = calloc(1, sizeof *feed);
    if (!feed)
        return vh_out_of_memory(&config->messages);
    feed->config = *config;
    feed->queue_end = &feed->oldest;
    note_needs(feed);

    int status;
    if (config->share_with && can_share(config, &config->share_with->config)) {
        feed->engine = config->share_with->engine;
        status = feed->engine->backend->grow(feed->engine) ? lock_and_send_failure(feed) : 0;
    } else {
        status = vh_engine_open(&feed->engine, config);
    }
    if (status) {
        free(feed);
        return status;
    }
    feed->engine->n_feeds++;
    *opened = feed;
    return 0;
}

const char *vh_feed_backend_name(const VhFeed *feed)
{
    return vh_backend_name(feed->engine->kind);
}

const char *vh_feed_device_name(const VhFeed *feed)
{
    return feed->engine->device_name;
}

static VhRecords *allocate_records(const VhEngineConfig *config, bool all)
{
    const size_t head =
        VH_ALIGN_UP(sizeof(VhRecords) + config->n_instances * sizeof(void *), RECORD_ALIGN);
    size_t size = head;
    for (int i = 0; i < config->n_instances; i++)
        size += VH_ALIGN_UP(config->instances[i]->needs.record_size, RECORD_ALIGN);
    VhRecords *records = calloc(1, size);
    size_t at = head;
    for (int i = 0; records && i < config->n_instances; i++) {
        const VhNeeds *needs = &config->instances[i]->needs;
        records->of[i] = all || needs->every_frame ? (char *)records + at : NULL;
        at += VH_ALIGN_UP(needs->record_size, RECORD_ALIGN);
    }
    return records;
}

/* Points *holder at `buffer`; either may be NULL. */
static void hold(VhBuffer **holder, VhBuffer *buffer)
{
    if (buffer)
        buffer->n_users++;
    if (*holder)
        (*holder)->n_users--;
    *holder = buffer;
}

/* Fills in the slot's transfer, unless the picture is already there. */
static VhBuffer *choose_buffer(VhSlot *slot, int side, const VmafHipFrame *frame)
{
    VhEngine *engine = slot->engine;
    const VhFeed *feed = slot->feed;
    const unsigned planes = feed->planes[slot->all][side];
    VhBuffer *last = side == VH_REFERENCE ? engine->last_reference : NULL;
    if (!planes)
        return NULL;
    if (last && frame->id && frame->id == engine->last_reference_id && !(planes & ~last->planes))
        return last;

    /* There is a buffer for every slot and every feed's history, so one has no user. */
    VhBuffer *buffer = engine->rings[side]->next;
    while (buffer->n_users)
        buffer = buffer->next;
    engine->rings[side] = buffer;
    buffer->planes = planes;
    const VmafHipFormat *format =
        side == VH_REFERENCE ? &feed->config.reference : &feed->config.distorted;
    slot->transfers[side] = (VhTransfer){*format, *frame, planes, buffer->memory};
    if (side == VH_REFERENCE) {
        engine->last_reference = buffer;
        engine->last_reference_id = frame->id;
    }
    return buffer;
}

static void attach_pictures(VhSlot *slot, int side, const VmafHipFrame *frame)
{
    VhFeed *feed = slot->feed;
    VhBuffer **buffers = slot->buffers[side];
    slot->transfers[side] = (VhTransfer){0};
    hold(&buffers[0], choose_buffer(slot, side, frame));
    for (int age = 0; age < feed->history[side]; age++) {
        hold(&buffers[age + 1], feed->recent[side][age]);
        hold(&feed->recent[side][age], buffers[age]);
    }
}

/* Slots are taken in turn, so that the same addresses recur and a captured graph fits again. */
static VhSlot *take_slot(VhEngine *engine)
{
    VhSlot *slot = &engine->slots[engine->next_slot];
    while (slot->state != VH_SLOT_FREE && !engine->status)
        vh_engine_wait(engine);
    if (engine->status)
        return NULL;
    engine->next_slot = (engine->next_slot + 1) % engine->n_slots;
    slot->state = VH_SLOT_FILLING;
    return slot;
}

static void copy_host_frames(VhSlot *slot)
{
    const VhEngine *engine = slot->engine;
    VhFeed *feed = slot->feed;
    VhTransfer transfers[2] = {slot->transfers[0], slot->transfers[1]};
    const bool staged = slot->staging[0] != NULL;
    for (int side = 0; staged && side < 2; side++)
        transfers[side].to = slot->staging[side];
    if (vh_stage(engine->workers, engine->level, &engine->layout, transfers, staged) &&
        !feed->warned_of_clamping) {
        feed->warned_of_clamping = true;
        vh_message(&feed->config.messages, VMAFHIP_WARNING,
                   "some samples are too large for their bit depth, and are scored as its peak. "
                   "Check the pixel format of raw input.");
    }
}

int vh_feed_submit(VhFeed *feed, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                   bool all)
{
    VhEngine *engine = feed->engine;
    if ((distorted->on_device || reference->on_device) &&
        (!feed->config.cuda_context || engine->kind == VMAFHIP_BACKEND_CPU)) {
        return vh_fail(&feed->config.messages, -EINVAL,
                       "frames on the device need the cuda backend and their cuda_context");
    }
    VhRecords *records = allocate_records(&feed->config, all);
    if (!records)
        return vh_out_of_memory(&feed->config.messages);

    vh_lock(&engine->lock);
    const bool idle = !feed->planes[all][VH_DISTORTED] && !feed->planes[all][VH_REFERENCE];
    VhSlot *slot = idle ? NULL : take_slot(engine);
    if (engine->status) {
        pthread_mutex_unlock(&engine->lock);
        free(records);
        return lock_and_send_failure(feed);
    }
    records->state = idle ? VH_RECORDS_COMPLETE : VH_RECORDS_PENDING;
    *feed->queue_end = records;
    feed->queue_end = &records->next;
    if (slot) {
        slot->feed = feed;
        slot->instances = feed->config.instances;
        slot->all = all;
        slot->records = records;
        attach_pictures(slot, VH_DISTORTED, distorted);
        attach_pictures(slot, VH_REFERENCE, reference);
    }
    pthread_mutex_unlock(&engine->lock);
    if (!slot)
        return 0;
    copy_host_frames(slot);
    return engine->backend->run(slot) ? lock_and_send_failure(feed) : 0;
}

VhJob vh_slot_job(const VhSlot *slot)
{
    VhJob job = {0};
    for (int side = 0; side < 2; side++) {
        VhPicture *pictures = side == VH_REFERENCE ? job.reference : job.distorted;
        for (int age = 0; age <= VH_MAX_HISTORY; age++) {
            const VhBuffer *buffer = slot->buffers[side][age];
            pictures[age] = vh_layout_picture(&slot->engine->layout, buffer ? buffer->memory : NULL,
                                              buffer ? buffer->planes : 0);
        }
    }
    return job;
}

void vh_slot_done(VhSlot *slot, bool complete)
{
    slot->records->state = complete ? VH_RECORDS_COMPLETE : VH_RECORDS_LOST;
    for (int side = 0; side < 2; side++) {
        for (int age = 0; age <= VH_MAX_HISTORY; age++)
            hold(&slot->buffers[side][age], NULL);
    }
    slot->state = VH_SLOT_FREE;
    pthread_cond_broadcast(&slot->engine->progress);
}

void vh_slot_reduce(VhSlot *slot, void *local)
{
    VhEngine *engine = slot->engine;
    for (int i = 0; i < engine->n_steps; i++) {
        const VhInstance *instance = slot->instances[i];
        if (slot->records->of[i]) {
            instance->metric->reduce(instance->state,
                                     slot->results + engine->steps[i].results_offset,
                                     slot->records->of[i], local);
        }
    }
    vh_lock(&engine->lock);
    vh_slot_done(slot, true);
    pthread_mutex_unlock(&engine->lock);
}

int vh_feed_take(VhFeed *feed, bool wait, VhRecords **records)
{
    VhEngine *engine = feed->engine;
    VhRecords *oldest = feed->oldest;
    vh_lock(&engine->lock);
    /* After a failure it always waits, so that no pair that can still complete is lost. */
    while (oldest && oldest->state == VH_RECORDS_PENDING && (wait || engine->status) &&
           vh_engine_wait(engine)) {
    }
    const bool complete = oldest && oldest->state == VH_RECORDS_COMPLETE;
    const int status = !complete && engine->status ? send_failure(feed) : complete;
    pthread_mutex_unlock(&engine->lock);
    if (complete) {
        feed->oldest = oldest->next;
        if (!feed->oldest)
            feed->queue_end = &feed->oldest;
        oldest->next = NULL;
        *records = oldest;
    }
    return status;
}

static void wait_for_slots(const VhFeed *feed)
{
    VhEngine *engine = feed->engine;
    for (int i = 0; i < engine->n_slots; i++) {
        const VhSlot *slot = &engine->slots[i];
        while (slot->feed == feed && slot->state == VH_SLOT_ON_DEVICE && vh_engine_wait(engine)) {
        }
        while (slot->feed == feed && slot->state == VH_SLOT_WITH_WORKERS)
            pthread_cond_wait(&engine->progress, &engine->lock);
    }
}

void vh_feed_close(VhFeed **closed)
{
    VhFeed *feed = *closed;
    if (!feed)
        return;
    VhEngine *engine = feed->engine;
    vh_lock(&engine->lock);
    wait_for_slots(feed);
    for (int side = 0; side < 2; side++) {
        for (int age = 0; age < VH_MAX_HISTORY; age++)
            hold(&feed->recent[side][age], NULL);
    }
    pthread_mutex_unlock(&engine->lock);
    if (!--engine->n_feeds)
        vh_engine_close(engine);
    while (feed->oldest) {
        VhRecords *next = feed->oldest->next;
        free(feed->oldest);
        feed->oldest = next;
    }
    free(feed);
    *closed = NULL;
}
