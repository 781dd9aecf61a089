/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An extraction runs a set of features on a context's pairs. It keeps every pair's records, and
 * computes a score on request. An engine's metrics are fixed, so features that a program adds in
 * mid-stream get an extraction of their own.
 *
 * Starting a GPU takes longer than the CPU needs for a few pairs. So unless a backend is named, the
 * first pairs are held back. If their scores are wanted early, the CPU computes them. If more pairs
 * follow, a backend is chosen and gets all pairs from the first.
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
    VhPinRequest pin_request; /* registered if its size is not 0 */

    /* The pairs in the order in which they came. A turn is a position in that order. */
    VhByIndex turns;
    unsigned n_turns, n_fed, n_taken;
    VhByIndex turn_numbers; /* by index; counted from 1 */
    unsigned end;           /* one past the highest index */
} VhExtraction;

/* For `features` and those that follow it, and pictures that lie where `buffer` does. Starts no
 * backend. */
int vh_extraction_create(VhExtraction **created, const VhFeature *features,
                         const VmafHipInputs *inputs, const VmafRef *buffer,
                         const VhSettings *settings, const VmafHipMessages *messages);

bool vh_extraction_has_read(const VhExtraction *extraction, unsigned index);
/* `pair` is by side. It takes references of its own. */
int vh_extraction_read(VhExtraction *extraction, const VmafPicture pair[2], unsigned index);

/* Waits for all pairs, and adds the aggregates. */
int vh_extraction_flush(VhExtraction *extraction, VhNamedValues *aggregates);

/* Returns 1 and a score, or 0 if that was skipped or depends on a pair that has not been read. */
int vh_extraction_score(VhExtraction *extraction, const VhFeature *feature, int output,
                        unsigned index, double *score);

/* The engine's workers if it runs on a GPU, which leaves them mostly idle; else NULL. */
VhWorkers *vh_extraction_workers(const VhExtraction *extraction);

void vh_extraction_destroy(VhExtraction *extraction);

#endif
