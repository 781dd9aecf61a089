/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a feed, on an engine of its own or on another feed's, and closes it. */
#include <stdlib.h>
#include <string.h>

#include "engine/backend.h"
#include "engine/borrowed_frames.h"
#include "engine/choice.h"
#include "engine/feed_state.h"
#include "picture/format.h"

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

static void note_planes(VhFeed *feed, const VhInstance *instance, int side)
{
    const unsigned present = (1U << feed->config.geometry.n_planes) - 1;
    const bool is_gray = vh_feed_format(feed, side)->chroma == VMAFHIP_CHROMA_NONE;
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

static int plan_scaling(VhFeed *feed, int side)
{
    const VhEngineConfig *config = &feed->config;
    /* With scaling off, a converter may still read chroma of another layout. */
    return vh_scaling_make(&feed->scalings[side], &feed->tables[side], vh_feed_format(feed, side),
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
    return feed->engine->backend->grow(feed->engine) ? vh_feed_send_failure(feed) : 0;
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
    vh_kept_pair_free(&feed->kept);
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
            status = vh_feed_send_failure(feed);
    if (!status && vh_converters_join(&feed->converters, engine))
        status = vh_feed_send_failure(feed);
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
