/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a GPU engine holds on its device. Each slot has its own scratch and runs on one of a few
 * streams, so that the serial end of one frame overlaps the wide start of the next. Only the
 * device's thread calls these functions, and each returns the device's status.
 */
#ifndef VH_ENGINE_STREAMS_H
#define VH_ENGINE_STREAMS_H

#include "engine/backend.h"
#include "gpu/upload.h"

enum { VH_GRAPHS_A_SLOT = 16 };

/* A frame's launches depend only on its slot and on these. */
typedef struct VhGraphKey {
    const VhBuffer *buffers[VH_RINGS][1 + VH_MAX_HISTORY];
    uintptr_t all, turn;
} VhGraphKey;

/* What a slot downloads, followed by its results. */
typedef struct VhDownload {
    VhTally upload, scoring;
    _Alignas(256) uint8_t results[];
} VhDownload;

typedef struct VhSlotStream {
    VhStream stream; /* the first slots own theirs, and the others borrow those */
    VhEvent uploaded, finished;
    uint8_t *results, *map;         /* the results are zeros between two pairs */
    VhDownload *outgoing, *arrived; /* on the device, and pinned */
    VhProof upload, scoring;
    bool is_clean;                      /* its tallies are as expected, and its results zeros */
    bool is_stale;                      /* it may have read pictures whose upload was spoiled */
    VhLaunchList derivations, launches; /* written by the caller while it has the slot */

    int n_graphs;
    struct {
        VhGraphKey key;
        int n_uses;
        uint32_t n_launches;
        VhGraphExec exec;
    } graphs[VH_GRAPHS_A_SLOT];
} VhSlotStream;

typedef struct VhStreams {
    VhDevice device;
    VhUploader uploader;
    uint8_t *constants;
    void **tables; /* each feed's for scaling */
    int n_tables;
    VhSlotStream at[VH_MAX_SLOTS];
} VhStreams;

/* Sets engine->n_slots: to n_wanted, or fewer if memory is short. `constants` is on the host. */
int vh_streams_open(VhStreams *streams, VhEngine *engine, int n_wanted, void *constants);
/* For one feed's history and `n_slots` slots. */
int vh_streams_add_buffers(VhStreams *streams, VhEngine *engine, int n_slots);
/* Copies a feed's tables to the end of streams->tables, and makes sure that frames can be scaled.
 */
int vh_streams_add_tables(VhStreams *streams, const VhEngine *engine, void *tables, size_t size);

/* Queues the slot's upload, its launches and the download of its results and its map. */
int vh_streams_enqueue(VhStreams *streams, const VhSlot *slot);

/* Whether the device is done with the caller's frames. Works after a failure. */
bool vh_streams_has_read(VhStreams *streams, const VhSlot *slot);

/*
 * 1 if the slot's results are on the host, 0 if not yet. It queues lost work again, so it must be
 * the oldest slot on the device. Works after another slot's failure.
 */
int vh_streams_poll(VhStreams *streams, VhSlot *slot);

/* Waits for all queued work first. */
void vh_streams_close(VhStreams *streams, VhEngine *engine);

#endif
