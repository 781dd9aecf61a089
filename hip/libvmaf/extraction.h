/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Features at work on a context's pairs. It keeps every pair's records, and works out a score when
 * it is asked for one. An engine's metrics are fixed, so features that a program adds in mid-stream
 * get an extraction of their own.
 *
 * Starting a GPU takes longer than the CPU needs for a few pairs. So unless a backend is named, it
 * holds on to the first pairs. Their scores come from the CPU if they are wanted early, and if more
 * pairs follow it settles on a backend and feeds that from the start.
 */
#ifndef VH_LIBVMAF_EXTRACTION_H
#define VH_LIBVMAF_EXTRACTION_H

#include "engine/feed.h"
#include "libvmaf/by_index.h"
#include "libvmaf/pictures.h"
#include "libvmaf/settings.h"
#include "request/request.h"

typedef struct VhExtraction {
    struct VhExtraction *next;
    VmafHipMessages messages;
    VhSettings settings;
    VhRequest request;
    VhEngineConfig config;
    const VhMetric *temporal; /* a metric that looks back in time, or NULL */

    VhFeed *feed;
    bool is_settled, is_flushed;
    int failure;
    VhPinRequest pin_request; /* stands if it has a size */

    /* Of turns, which are the pairs in the order in which they came. */
    VhByIndex turns;
    unsigned n_turns, n_fed, n_taken;
    VhByIndex turn_numbers; /* by index; counted from 1 */
    unsigned end;           /* of the indices */
} VhExtraction;

/* For `features` and those that follow it, and pictures like `picture`. Starts no backend. */
int vh_extraction_create(VhExtraction **created, const VhFeature *features,
                         const VmafPicture *picture, const VhSettings *settings,
                         const VmafHipMessages *messages);

bool vh_extraction_has_read(const VhExtraction *extraction, unsigned index);
/* `pair` is by side. It takes references of its own. */
int vh_extraction_read(VhExtraction *extraction, const VmafPicture pair[2], unsigned index);

/* Waits for all pairs, and adds the aggregates. */
int vh_extraction_flush(VhExtraction *extraction, VhNamedValues *aggregates);

/* Returns 1 and a score, or 0 if that was skipped or depends on a pair that has not been read. */
int vh_extraction_score(VhExtraction *extraction, const VhFeature *feature, int output,
                        unsigned index, double *score);

/* Those that have time to spare, beside a GPU; or NULL. */
VhWorkers *vh_extraction_workers(const VhExtraction *extraction);

void vh_extraction_destroy(VhExtraction *extraction);

#endif
