/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the feed's files share. */
#ifndef VH_ENGINE_FEED_STATE_H
#define VH_ENGINE_FEED_STATE_H

#include "engine/cpu_check.h"
#include "engine/feed.h"
#include "engine/kept_pair.h"
#include "engine/targets.h"
#include "engine/temporal_padding.h"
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
    VhKeptPair kept;   /* the one that it wants scored again at the end */
    int64_t n_rescored;

    VhBuffer *recent[VH_RINGS][VH_MAX_HISTORY];
    VhTemporalPadding padding;
    VhRecords *oldest, **queue_end;
};

static inline const VmafHipFormat *vh_feed_format(const VhFeed *feed, int side)
{
    return side == VH_REFERENCE ? &feed->config.reference : &feed->config.distorted;
}

/* Tells the user once why the engine has failed, and returns its status. It takes the lock. */
int vh_feed_send_failure(VhFeed *feed);
/* The same, after failing the engine for a difference that the CPU has found. */
int vh_feed_distrust(VhFeed *feed);

#endif
