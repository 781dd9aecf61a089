/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a GPU engine holds on its device. Each slot has a lane: a stream with its own scratch, so
 * that the serial end of one frame overlaps the wide start of the next. Only the device's thread
 * calls these functions, and each returns the device's status.
 */
#ifndef VH_CORE_LANES_H
#define VH_CORE_LANES_H

#include "core/backend.h"
#include "runtime/upload.h"

enum { VH_LANE_GRAPHS = 16 };

/* A frame's launches depend only on its lane and on these. */
typedef struct VhGraphKey {
    const VhBuffer *buffers[2][1 + VH_MAX_HISTORY];
    uintptr_t all;
} VhGraphKey;

typedef struct VhLane {
    VhStream stream;
    VhEvent finished;
    VhUploadPort port;
    uint8_t *results;
    VhLaunchList launches; /* written by the caller while it has the slot */

    int n_graphs;
    struct {
        VhGraphKey key;
        int n_uses;
        VhGraphExec exec;
    } graphs[VH_LANE_GRAPHS];
} VhLane;

typedef struct VhLanes {
    VhDevice device;
    VhStream upload_stream;
    uint8_t *constants;
    VhLane at[VH_MAX_SLOTS];
} VhLanes;

/* Sets engine->n_slots: to n_wanted, or fewer if memory is short. `constants` is on the host. */
int vh_lanes_open(VhLanes *lanes, VhEngine *engine, int n_wanted, void *constants);
int vh_lanes_add_buffers(VhLanes *lanes, VhEngine *engine, int count);

/* Queues the slot's upload, its launches and the download of its results. */
int vh_lanes_enqueue(VhLanes *lanes, const VhSlot *slot);

/* 1 if the slot's results are on the host, 0 if not yet. Works after another slot's failure. */
int vh_lanes_poll(VhLanes *lanes, const VhSlot *slot);

/* Waits for all queued work first. */
void vh_lanes_close(VhLanes *lanes, VhEngine *engine);

#endif
