/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The engine keeps frames in flight: pairs go in, and each metric's record comes out, in order.
 * Each distorted video has a feed; the feeds of one engine share its device and its references.
 */
#ifndef VH_ENGINE_ENGINE_H
#define VH_ENGINE_ENGINE_H

#include "metrics/instance.h"

typedef struct VhFeed VhFeed;

typedef struct VhEngineConfig {
    /* Set up for `geometry`. They must outlive the feed. */
    VhInstance *const *instances;
    int n_instances;
    /* If the two chroma layouts differ, no instance may read chroma. */
    VhGeometry geometry;
    VmafHipFormat distorted, reference;

    VmafHipBackend backend;
    int device, n_threads, frames_in_flight;
    double device_timeout;
    void *cuda_context;
    VhFeed *share_with; /* used only if its engine does the same work on the same reference */
    VmafHipMessages messages;
} VhEngineConfig;

int vh_feed_open(VhFeed **opened, const VhEngineConfig *config);

const char *vh_feed_backend_name(const VhFeed *feed);
const char *vh_feed_device_name(const VhFeed *feed);

/*
 * Reads neither frame after it returns. With `all` false, only the instances that need every_frame
 * run. It waits for room on the device, never for the caller to take records.
 */
int vh_feed_submit(VhFeed *feed, const VmafHipFrame *distorted, const VmafHipFrame *reference,
                   bool all);

/* One pair's records, by instance; NULL for one that did not run. Release with free(). */
typedef struct VhRecords {
    struct VhRecords *next; /* the taker may use it */
    enum { VH_RECORDS_PENDING, VH_RECORDS_COMPLETE, VH_RECORDS_LOST } state;
    void *of[];
} VhRecords;

/*
 * Returns 1 and the oldest pair's records, or 0 if they are not ready (with `wait`: if none is
 * in flight). After a failure, the pairs that were complete still come out first.
 */
int vh_feed_take(VhFeed *feed, bool wait, VhRecords **records);

/* Waits for the feed's work, and closes the engine with its last feed. */
void vh_feed_close(VhFeed **closed);

#endif
