/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/feed.h"

#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "engine/backend.h"
#include "engine/borrowed_frames.h"
#include "engine/choice.h"
#include "engine/cpu_check.h"
#include "engine/targets.h"
#include "engine/temporal_padding.h"
#include "gpu/proof.h"
#include "picture/format.h"
#include "picture/rescaler.h"

struct VhFeed {
    VhEngine *engine;
    VhEngineConfig config;
    unsigned planes[2][2];    /* by `all`, then side */
    unsigned plain_planes[2]; /* those that are read without a converter */
    int history[2];
    VhScaling scalings[2];
    void *tables[2];
    VhConverters converters;
    VhRescaler rescalers[2][VH_PARTS];
    bool rgb_for_history; /* so frames that are skipped need their RGB planes too */
    bool clamped, sent_failure;
    VhMapStore *maps;  /* or NULL */
    VhCpuCheck *check; /* or NULL */
    int64_t n_rescored;

    VhBuffer *recent[VH_RINGS][VH_MAX_HISTORY];
    VhTemporalPadding padding;
    VhRecords *oldest, **queue_end;
};

static bool same_meaning(const VhEngineConfig *a, const VhEngineConfig *b)
{
    return !memcmp(a->geometry.colour, b->geometry.colour, sizeof a->geometry.colour) &&
           !memcmp(a->sample_colours, b->sample_colours, sizeof a->sample_colours) &&
           a->geometry.rgb_depth == b->geometry.rgb_depth &&
           a->geometry.frame_rate == b->geometry.frame_rate;
}

static bool can_share(const VhEngineConfig *a, const VhFeed *other)
{
    const VhEngineConfig *b = &other->config;
    const VhUploadSizes room = vh_upload_sizes(a);
    bool same =
        a->n_instances == b->n_instances && vh_same_format(&a->reference, &b->reference) &&
        a->geometry.width[0] == b->geometry.width[0] &&
        a->geometry.height[0] == b->geometry.height[0] && same_meaning(a, b) &&
        !strcmp(a->kernel.name, b->kernel.name) &&
        room.unscaled <= other->engine->upload_sizes.unscaled &&
        (!other->engine->n_targets || 2 * other->engine->upload_sizes.unscaled + a->work_size <=
                                          other->engine->workspace_size) &&
        room.packed <= other->engine->upload_sizes.packed &&
        a->geometry.depth == b->geometry.depth && a->geometry.chroma == b->geometry.chroma &&
        a->backend == b->backend && a->device == b->device && a->cuda_context == b->cuda_context &&
        a->map_style == b->map_style;
    for (int i = 0; same && i < a->n_instances; i++)
        same = vh_instance_same(a->instances[i], b->instances[i], false) &&
               (a->instances[i] == a->mapped) == (b->instances[i] == b->mapped);
    return same;
}

static const VmafHipFormat *format_of(const VhFeed *feed, int side)
{
    return side == VH_REFERENCE ? &feed->config.reference : &feed->config.distorted;
}

static void note_planes(VhFeed *feed, const VhInstance *instance, int side)
{
    const unsigned present = (1U << feed->config.geometry.n_planes) - 1;
    const bool is_gray = format_of(feed, side)->chroma == VMAFHIP_CHROMA_NONE;
    for (int all = 0; all < 2; all++) {
        const unsigned planes = vh_planes_needed(&instance->needs, side, all);
        if (!instance->target.lines) {
            feed->planes[all][side] |= planes & present;
            feed->plain_planes[side] |= planes & present;
        } else if (planes) {
            feed->planes[all][side] |= is_gray ? VH_LUMA : VH_LUMA | VH_CHROMA;
        }
    }
}

static void note_needs(VhFeed *feed)
{
    for (int i = 0; i < feed->config.n_instances; i++) {
        const VhNeeds *needs = &feed->config.instances[i]->needs;
        const int history[2] = {needs->distorted_history, needs->reference_history};
        const bool reads_skipped = needs->every_frame || needs->long_history;
        feed->rgb_for_history |= feed->config.instances[i]->metric->sees_colour &&
                                 (reads_skipped || history[0] || history[1]);
        for (int side = 0; side < 2; side++) {
            feed->history[side] = VH_MAX(feed->history[side], history[side]);
            note_planes(feed, feed->config.instances[i], side);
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
    vh_unlock(&feed->engine->lock);
    return status;
}

static int plan_scaling(VhFeed *feed, int side)
{
    const VhEngineConfig *config = &feed->config;
    /* With scaling off, a converter may still read chroma of another layout. */
    return vh_scaling_make(&feed->scalings[side], &feed->tables[side], format_of(feed, side),
                           &config->geometry, feed->planes[true][side],
                           vh_kernel_or_bicubic(&config->kernel), &config->messages);
}

static int plan_converters(VhFeed *feed)
{
    const bool is_scaled[2] = {feed->scalings[0].size, feed->scalings[1].size};
    const int status = vh_converters_plan(&feed->converters, &feed->config, is_scaled);
    feed->config.work_size = feed->converters.work_size;
    return status;
}

static int open_map_store(VhFeed *feed)
{
    const VhCanvas canvas = vh_canvas(&feed->config.geometry, feed->config.map_style);
    feed->maps = vh_map_store_open(&canvas);
    return feed->maps ? 0 : vh_out_of_memory(&feed->config.messages);
}

static int join_engine(VhFeed *feed, const VhFeed *share_with)
{
    if (!share_with || !can_share(&feed->config, share_with))
        return vh_engine_open(&feed->engine, &feed->config);
    feed->engine = share_with->engine;
    return feed->engine->backend->grow(feed->engine) ? lock_and_send_failure(feed) : 0;
}

static void free_feed(VhFeed *feed)
{
    free(feed->tables[VH_DISTORTED]);
    free(feed->tables[VH_REFERENCE]);
    for (int part = 0; part < VH_PARTS; part++) {
        vh_rescaler_free(&feed->rescalers[VH_DISTORTED][part]);
        vh_rescaler_free(&feed->rescalers[VH_REFERENCE][part]);
    }
    vh_converters_free(&feed->converters);
    vh_map_store_close(feed->maps);
    vh_cpu_check_close(feed->check);
    free(feed);
}

int vh_feed_open(VhFeed **opened, const VhEngineConfig *config, const VhFeed *share_with)
{
    *opened = NULL;
    VhFeed *feed = calloc(1, sizeof *feed);
    if (!feed)
        return vh_out_of_memory(&config->messages);
    feed->config = *config;
    feed->queue_end = &feed->oldest;
    note_needs(feed);

    int status = plan_scaling(feed, VH_DISTORTED);
    if (!status)
        status = plan_scaling(feed, VH_REFERENCE);
    if (!status)
        status = plan_converters(feed);
    if (!status && config->mapped)
        status = open_map_store(feed);
    if (!status)
        status = join_engine(feed, share_with);
    if (status) {
        free_feed(feed);
        return status;
    }
    VhEngine *engine = feed->engine;
    engine->n_feeds++;
    for (int side = 0; side < 2 && engine->backend->keep_tables && !status; side++)
        if (feed->scalings[side].size &&
            engine->backend->keep_tables(engine, &feed->scalings[side].tables,
                                         feed->scalings[side].size))
            status = lock_and_send_failure(feed);
    if (!status && vh_converters_join(&feed->converters, engine))
        status = lock_and_send_failure(feed);
    if (!status && config->checks_gpu)
        status = vh_cpu_check_open(&feed->check, &feed->config, engine);
    if (status)
        vh_feed_close(&feed);
    *opened = feed;
    return status;
}

const VhEngine *vh_feed_engine(const VhFeed *feed)
{
    return feed->engine;
}

const char *vh_feed_backend_name(const VhFeed *feed)
{
    return vh_backend_name(feed->engine->kind);
}

const char *vh_feed_device_name(const VhFeed *feed)
{
    return feed->engine->device_name;
}

static void attach_pictures(VhFeed *feed, VhSlot *slot, int side, const VhTransfer parts[VH_PARTS])
{
    const int history_ring = VH_HISTORY_RING + side;
    vh_slot_attach(slot, side, &parts[VH_YUV_PART]);
    vh_slot_recall(slot, side, feed->recent[side], feed->history[side]);
    vh_slot_recall(slot, history_ring, feed->recent[history_ring], feed->engine->long_history);
    if (!slot->transfers[side].planes || !parts[VH_RGB_PART].planes)
        return;
    uint8_t *rgb = (uint8_t *)slot->transfers[side].to + feed->engine->layout.size;
    slot->rgb_transfers[side] = parts[VH_RGB_PART];
    slot->rgb_transfers[side].to = rgb;
    slot->alpha_transfers[side] = parts[VH_ALPHA_PART];
    slot->alpha_transfers[side].to = rgb + feed->engine->rgb_layout.size;
}

bool vh_feed_has_clamped(const VhFeed *feed)
{
    return feed->clamped;
}

/* The layout of the samples is not compared: it may change from frame to frame at no cost. */
static bool has_changed(const VhFeed *feed, int side, const VmafHipFrame *frame)
{
    const VmafHipFormat *first = format_of(feed, side), *own = frame->format;
    return own && (own->width != first->width || own->height != first->height ||
                   own->depth != first->depth || own->chroma != first->chroma);
}

static int check_frame(const VhFeed *feed, int side, const VmafHipFrame *frame, bool all)
{
    const VhEngineConfig *config = &feed->config;
    if (frame->on_device && (!config->cuda_context || feed->engine->kind == VMAFHIP_BACKEND_CPU))
        return vh_fail(&config->messages, -EINVAL,
                       "frames on the device need the cuda backend and their cuda_context");
    const char *role = side == VH_REFERENCE ? "reference" : "distorted";
    if (!frame->format)
        return vh_check_frame(frame, format_of(feed, side), feed->planes[all][side], role,
                              &config->messages);
    if (has_changed(feed, side, frame) && frame->on_device)
        return vh_fail(&config->messages, -EINVAL,
                       "the %s video changed its size in mid-stream, which frames on the device "
                       "cannot. Put scale on it.",
                       role);
    return vh_check_format(frame->format, role, &config->messages)
               ?: vh_check_frame(frame, frame->format, feed->planes[all][side], role,
                                 &config->messages);
}

static int describe_transfer(VhTransfer *transfer, VhFeed *feed, int side,
                             const VmafHipFrame *frame, bool all)
{
    const VhEngine *engine = feed->engine;
    *transfer = (VhTransfer){
        .format = frame->format ? *frame->format : *format_of(feed, side),
        .frame = *frame,
        .planes = feed->planes[all][side],
        .scaling = feed->scalings[side],
    };
    if (check_frame(feed, side, frame, all) < 0)
        return -EINVAL;
    if (has_changed(feed, side, frame) && transfer->planes)
        return vh_rescale(&feed->rescalers[side][VH_YUV_PART], transfer, &engine->layout,
                          &feed->config.kernel, engine->workers, engine->level,
                          &feed->config.messages);
    if (transfer->scaling.size && engine->n_targets) {
        transfer->unscaled = vh_unscaled_room(engine, side);
        transfer->left_unscaled = ~feed->plain_planes[side];
    }
    return 0;
}

/* These are scaled on the host. */
static int describe_rgb_or_alpha(VhTransfer *transfer, VhFeed *feed, int side, int part,
                                 const VmafHipFrame *frame)
{
    const VhEngine *engine = feed->engine;
    const VhEngineConfig *config = &feed->config;
    const VmafHipFormat *own = frame->format ? frame->format : format_of(feed, side);
    *transfer = (VhTransfer){
        .format = {own->width, own->height, config->rgb_depths[side], .chroma = VMAFHIP_CHROMA_444},
        .frame = {.data = {frame->alpha}, .linesize = {frame->alpha_linesize}},
        .planes = part == VH_RGB_PART ? VH_LUMA | VH_CHROMA : VH_LUMA,
    };
    if (part == VH_RGB_PART) {
        memcpy((void *)transfer->frame.data, (const void *)frame->rgb, sizeof frame->rgb);
        memcpy(transfer->frame.linesize, frame->rgb_linesize, sizeof frame->rgb_linesize);
    }
    if (vh_check_frame(&transfer->frame, &transfer->format, transfer->planes,
                       part == VH_RGB_PART ? "RGB" : "alpha", &config->messages) < 0)
        return -EINVAL;
    if (!vh_needs_scaling(own, &config->geometry, VH_LUMA))
        return 0;
    return vh_rescale(&feed->rescalers[side][part], transfer,
                      part == VH_RGB_PART ? &engine->rgb_layout : &engine->alpha_layout,
                      &config->kernel, engine->workers, engine->level, &config->messages);
}

static int describe_parts(VhTransfer parts[VH_PARTS], VhFeed *feed, int side,
                          const VmafHipFrame *frame, bool all)
{
    const bool has_rgb = feed->config.rgb_depths[side] && (all || feed->rgb_for_history);
    int status = describe_transfer(&parts[VH_YUV_PART], feed, side, frame, all);
    parts[VH_RGB_PART].planes = parts[VH_ALPHA_PART].planes = 0;
    if (status == 0 && has_rgb)
        status = describe_rgb_or_alpha(&parts[VH_RGB_PART], feed, side, VH_RGB_PART, frame);
    if (status == 0 && has_rgb && feed->config.geometry.colour[side].has_alpha)
        status = describe_rgb_or_alpha(&parts[VH_ALPHA_PART], feed, side, VH_ALPHA_PART, frame);
    return status;
}

static bool is_rescaled(const VhFeed *feed, int side, const VmafHipFrame *frame)
{
    return has_changed(feed, side, frame) ||
           (feed->config.rgb_depths[side] &&
            vh_needs_scaling(format_of(feed, side), &feed->config.geometry, VH_LUMA));
}

static void hand_slot(const VhFeed *feed, VhSlot *slot, VhRecords *records, bool all)
{
    slot->feed = feed;
    slot->instances = feed->config.instances;
    slot->converters = &feed->converters;
    slot->all = all;
    slot->turn = VH_TURN_WHOLE;
    slot->records = records;
}

/* Runs the late turn of the first pairs, which have waited for their temporal padding. */
static int end_padding(VhFeed *feed)
{
    VhEngine *engine = feed->engine;
    VhTemporalPadding *padding = &feed->padding;
    int status = 0;
    for (int frame = 0; frame < padding->n_frames && !status; frame++) {
        if (!padding->waiting[frame])
            continue;
        vh_lock(&engine->lock);
        VhSlot *slot = vh_slot_take(engine);
        status = engine->status;
        if (slot) {
            hand_slot(feed, slot, padding->waiting[frame], true);
            vh_padding_attach(padding, slot, frame);
        }
        vh_unlock(&engine->lock);
        if (slot)
            status = engine->backend->run(slot);
    }
    vh_lock(&engine->lock);
    vh_padding_end(padding);
    vh_unlock(&engine->lock);
    return status ? lock_and_send_failure(feed) : 0;
}

static VhRecords *allocate_records(const VhFeed *feed, bool all)
{
    VhRecords *records = vh_records_allocate(feed->config.instances, feed->config.n_instances, all);
    if (!records || !all || !feed->maps)
        return records;
    records->map = vh_map_store_take(feed->maps);
    if (records->map)
        return records;
    vh_records_free(records);
    return NULL;
}

static int submit(VhFeed *feed, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                  bool all, bool are_pinned, VhBorrowedFrames *borrowed)
{
    VhEngine *engine = feed->engine;
    VhTransfer incoming[2][VH_PARTS];
    int status = describe_parts(incoming[VH_DISTORTED], feed, VH_DISTORTED, distorted, all)
                     ?: describe_parts(incoming[VH_REFERENCE], feed, VH_REFERENCE, reference, all);
    if (status < 0)
        return status;
    for (int side = 0; side < 2; side++)
        incoming[side][VH_YUV_PART].is_pinned = are_pinned && feed->planes[all][side] & VH_LUMA;
    /* The next frame overwrites a rescaled one, so that cannot be borrowed. */
    VhBorrowedFrames not_borrowed = {0};
    if (is_rescaled(feed, VH_DISTORTED, distorted) || is_rescaled(feed, VH_REFERENCE, reference))
        borrowed = &not_borrowed;
    VhRecords *records = allocate_records(feed, all);
    if (!records)
        return vh_out_of_memory(&feed->config.messages);
    status = feed->check ? vh_cpu_check_submit(feed->check, distorted, reference, all) : 0;
    if (status < 0) {
        vh_records_free(records);
        return status;
    }

    vh_lock(&engine->lock);
    const bool idle = !feed->planes[all][VH_DISTORTED] && !feed->planes[all][VH_REFERENCE];
    VhSlot *slot = idle ? NULL : vh_slot_take(engine);
    if (engine->status) {
        vh_unlock(&engine->lock);
        vh_records_free(records);
        return lock_and_send_failure(feed);
    }
    records->state = idle ? VH_RECORDS_COMPLETE : VH_RECORDS_PENDING;
    records->n_turns = 1;
    *feed->queue_end = records;
    feed->queue_end = &records->next;
    if (slot) {
        hand_slot(feed, slot, records, all);
        attach_pictures(feed, slot, VH_DISTORTED, incoming[VH_DISTORTED]);
        attach_pictures(feed, slot, VH_REFERENCE, incoming[VH_REFERENCE]);
        vh_padding_add(&feed->padding, slot);
    }
    const bool workers_stage = slot && vh_borrow_start(slot, borrowed);
    vh_unlock(&engine->lock);
    if (!slot)
        return 0;
    if (!workers_stage)
        feed->clamped |= vh_slot_stage(slot);
    if (engine->backend->run(slot))
        return lock_and_send_failure(feed);
    return feed->padding.n_frames > engine->long_history ? end_padding(feed) : 0;
}

int vh_feed_submit(VhFeed *feed, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                   bool all)
{
    return submit(feed, distorted, reference, all, false, &(VhBorrowedFrames){0});
}

int vh_feed_submit_borrowed(VhFeed *feed, const VmafHipFrame *distorted,
                            const VmafHipFrame *reference, bool all, VhBorrowedFrames *borrowed)
{
    return submit(feed, distorted, reference, all, false, borrowed);
}

int vh_feed_submit_pinned(VhFeed *feed, const VmafHipFrame *distorted,
                          const VmafHipFrame *reference, bool all)
{
    return submit(feed, distorted, reference, all, true, &(VhBorrowedFrames){0});
}

int vh_feed_flush(VhFeed *feed)
{
    return end_padding(feed) ?: feed->check ? vh_cpu_check_flush(feed->check) : 0;
}

int64_t vh_feed_count_rescored(const VhFeed *feed)
{
    return feed->n_rescored;
}

/* Returns 1 if the oldest records, which are complete, may come out. */
static int check_oldest(VhFeed *feed, bool wait)
{
    VhEngine *engine = feed->engine;
    VhText difference = {0};
    int status = vh_cpu_check_compare(feed->check, feed->oldest, wait, &difference);
    if (status < 0) {
        vh_lock(&engine->lock);
        feed->oldest->state = VH_RECORDS_LOST;
        vh_engine_distrust(engine, vh_text_string(&difference));
        status = send_failure(feed);
        vh_unlock(&engine->lock);
    }
    vh_text_free(&difference);
    return status;
}

static VhRecords *pop_oldest(VhFeed *feed)
{
    VhRecords *oldest = feed->oldest;
    feed->clamped |= oldest->clamped;
    if (oldest->was_rescored && !feed->n_rescored++)
        vh_message(&feed->config.messages, VMAFHIP_WARNING,
                   "the GPU lost a launch or a copy, and the frames that needed it are scored "
                   "again. " VH_ASK_FOR_REPORT);
    feed->oldest = oldest->next;
    if (!feed->oldest)
        feed->queue_end = &feed->oldest;
    oldest->next = NULL;
    return oldest;
}

int vh_feed_take(VhFeed *feed, bool wait, VhRecords **records)
{
    VhEngine *engine = feed->engine;
    VhRecords *oldest = feed->oldest;
    const bool under_way = oldest && !vh_padding_holds(&feed->padding, oldest);
    vh_lock(&engine->lock);
    /* After a failure it always waits, so that no pair that can still complete is lost. */
    while (under_way && oldest->state == VH_RECORDS_PENDING && (wait || engine->status) &&
           vh_engine_wait(engine)) {
    }
    const bool complete = oldest && oldest->state == VH_RECORDS_COMPLETE;
    int status = !complete && engine->status ? send_failure(feed) : complete;
    wait |= engine->status != 0;
    vh_unlock(&engine->lock);
    if (complete && feed->check)
        status = check_oldest(feed, wait);
    if (complete && status == 1)
        *records = pop_oldest(feed);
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
            vh_cond_wait(&engine->progress, &engine->lock);
    }
}

void vh_feed_close(VhFeed **closed)
{
    VhFeed *feed = *closed;
    if (!feed)
        return;
    VhEngine *engine = feed->engine;
    vh_lock(&engine->lock);
    vh_wait_for_borrowed(engine);
    wait_for_slots(feed);
    /* A device that has failed may not have released its borrowed frames. */
    for (int i = 0; i < engine->n_slots; i++)
        if (engine->slots[i].feed == feed)
            vh_borrow_end(&engine->slots[i]);
    vh_wait_for_borrowed(engine);
    vh_padding_end(&feed->padding);
    for (int ring = 0; ring < VH_RINGS; ring++) {
        for (int age = 0; age < VH_MAX_HISTORY; age++)
            vh_buffer_hold(&feed->recent[ring][age], NULL);
    }
    vh_unlock(&engine->lock);
    if (!--engine->n_feeds)
        vh_engine_close(engine);
    while (feed->oldest) {
        VhRecords *next = feed->oldest->next;
        vh_records_free(feed->oldest);
        feed->oldest = next;
    }
    free_feed(feed);
    *closed = NULL;
}
