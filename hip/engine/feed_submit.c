/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks a pair, and hands it to a slot. */
#include <string.h>

#include "engine/backend.h"
#include "engine/borrowed_frames.h"
#include "engine/feed_state.h"
#include "picture/format.h"

static void attach_pictures(VhFeed *feed, VhSlot *slot, int side, const VhTransfer parts[VH_PARTS])
{
    const int history_ring = VH_HISTORY_RING + side;
    vh_slot_attach(slot, side, &parts[VH_YUV_PART]);
    vh_slot_recall(slot, side, feed->recent[side], feed->history[side]);
    vh_slot_recall(slot, history_ring, feed->recent[history_ring], feed->engine->long_history);
    if (!slot->transfers[VH_YUV_PART][side].planes || !parts[VH_RGB_PART].planes)
        return;
    uint8_t *to = slot->transfers[VH_YUV_PART][side].to;
    for (int part = VH_RGB_PART; part < VH_PARTS; part++) {
        to += feed->engine->layouts[part - 1].size;
        slot->transfers[part][side] = parts[part];
        slot->transfers[part][side].to = to;
    }
}

/* The layout of the samples is not compared: it may change from frame to frame at no cost. */
static bool has_changed(const VhFeed *feed, int side, const VmafHipFrame *frame)
{
    const VmafHipFormat *first = vh_feed_format(feed, side), *own = frame->format;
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
        return vh_check_frame(frame, vh_feed_format(feed, side), feed->planes[all][side], role,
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
        .format = frame->format ? *frame->format : *vh_feed_format(feed, side),
        .frame = *frame,
        .planes = feed->planes[all][side],
        .scaling = feed->scalings[side],
    };
    if (check_frame(feed, side, frame, all) < 0)
        return -EINVAL;
    if (has_changed(feed, side, frame) && transfer->planes)
        return vh_rescale(&feed->rescalers[side][VH_YUV_PART], transfer,
                          &engine->layouts[VH_YUV_PART], &feed->config.kernel, engine->workers,
                          engine->level, &feed->config.messages);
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
    const VmafHipFormat *own = frame->format ? frame->format : vh_feed_format(feed, side);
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
    return vh_rescale(&feed->rescalers[side][part], transfer, &engine->layouts[part],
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
            vh_needs_scaling(vh_feed_format(feed, side), &feed->config.geometry, VH_LUMA));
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
    return status ? vh_feed_send_failure(feed) : 0;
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

static int enqueue(VhFeed *feed, VhTransfer incoming[2][VH_PARTS], bool all, VhTurn turn,
                   VhBorrowedFrames *borrowed)
{
    VhEngine *engine = feed->engine;
    VhRecords *records = allocate_records(feed, all);
    if (!records)
        return vh_out_of_memory(&feed->config.messages);

    vh_lock(&engine->lock);
    const bool idle = !feed->planes[all][VH_DISTORTED] && !feed->planes[all][VH_REFERENCE];
    VhSlot *slot = idle ? NULL : vh_slot_take(engine);
    if (engine->status) {
        vh_unlock(&engine->lock);
        vh_records_free(records);
        return vh_feed_send_failure(feed);
    }
    records->state = idle ? VH_RECORDS_COMPLETE : VH_RECORDS_PENDING;
    records->n_turns = 1;
    *feed->queue_end = records;
    feed->queue_end = &records->next;
    if (slot) {
        hand_slot(feed, slot, records, all);
        slot->turn = turn;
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
        return vh_feed_send_failure(feed);
    return feed->padding.n_frames > engine->long_history ? end_padding(feed) : 0;
}

static int submit(VhFeed *feed, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                  bool all, bool are_pinned, VhBorrowedFrames *borrowed)
{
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
    status = feed->check ? vh_cpu_check_submit(feed->check, distorted, reference, all) : 0;
    if (status == 1 && !vh_keep_pair(&feed->kept, feed->engine, incoming))
        status = vh_out_of_memory(&feed->config.messages);
    return status < 0 ? status : enqueue(feed, incoming, all, VH_TURN_WHOLE, borrowed);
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

/* An early turn leaves out the instances whose history a short video would lack. */
static int repeat_kept_pair(VhFeed *feed)
{
    VhEngine *engine = feed->engine;
    VhRecords **end = feed->queue_end;
    const int status = enqueue(feed, feed->kept.parts, true, VH_TURN_EARLY, &(VhBorrowedFrames){0});
    if (status < 0)
        return status;
    VhRecords *records = *end;
    vh_lock(&engine->lock);
    while (records->state == VH_RECORDS_PENDING && vh_engine_wait(engine)) {
    }
    const bool is_complete = records->state == VH_RECORDS_COMPLETE;
    vh_unlock(&engine->lock);
    if (!is_complete)
        return vh_feed_send_failure(feed);
    *end = NULL;
    feed->queue_end = end;
    return vh_cpu_check_take_repeat(feed->check, records) < 0 ? vh_feed_distrust(feed) : 0;
}

int vh_feed_flush(VhFeed *feed)
{
    const int status = end_padding(feed);
    if (status < 0 || !feed->check)
        return status;
    return vh_cpu_check_flush(feed->check)
               ?: vh_cpu_check_wants_repeat(feed->check) ? repeat_kept_pair(feed)
                                                         : 0;
}
