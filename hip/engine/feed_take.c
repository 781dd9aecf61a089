/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hands out a feed's records in order, or the failure that has stopped them. */
#include "engine/feed_state.h"
#include "gpu/proof.h"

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

int vh_feed_send_failure(VhFeed *feed)
{
    vh_lock(&feed->engine->lock);
    const int status = send_failure(feed);
    vh_unlock(&feed->engine->lock);
    return status;
}

int vh_feed_distrust(VhFeed *feed)
{
    vh_lock(&feed->engine->lock);
    vh_engine_distrust(feed->engine, vh_cpu_check_difference(feed->check));
    vh_unlock(&feed->engine->lock);
    return vh_feed_send_failure(feed);
}

bool vh_feed_has_clamped(const VhFeed *feed)
{
    return feed->clamped;
}

int64_t vh_feed_count_rescored(const VhFeed *feed)
{
    return feed->n_rescored;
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
        status = vh_cpu_check_compare(feed->check, oldest, wait);
    if (complete && status < 0)
        return vh_feed_distrust(feed);
    if (complete && status == 1)
        *records = pop_oldest(feed);
    return status;
}
