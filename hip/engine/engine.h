/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An engine keeps pairs in flight on one backend, each in a slot. Callers use it through a feed. */
#ifndef VH_ENGINE_ENGINE_H
#define VH_ENGINE_ENGINE_H

#include "base/thread.h"
#include "engine/records.h"
#include "engine/ring.h"
#include "picture/parcel.h"

enum { VH_MAX_SLOTS = 32 };

/*
 * Ring `side` holds that side's frames. Ring VH_ARCHIVE + side holds the derived pictures that are
 * kept for an archive_history, so that the rest of a frame need not stay as long.
 */
enum { VH_ARCHIVE = 2, VH_RINGS = 4 };

/* The instances that a slot runs. At a title's start, those with an archive run later. */
typedef enum VhTurn { VH_TURN_WHOLE, VH_TURN_EARLY, VH_TURN_LATE } VhTurn;

typedef struct VhEngine VhEngine;

typedef struct VhEngineConfig {
    /* Set up for `geometry`. They must outlive the feed. */
    VhInstance *const *instances;
    int n_instances;
    VhGeometry geometry;
    /* One whose size differs from the geometry's is scaled, and so is chroma that is read. */
    VmafHipFormat distorted, reference;
    VhKernel kernel;
    int rgb_depths[2];        /* by side: of the frames' rgb planes, or 0 if those are not read */
    const VhInstance *mapped; /* the one of the instances whose map is wanted, or NULL */
    VmafHipMapStyle map_style;

    VmafHipBackend backend;
    int device, n_threads, frames_in_flight;
    double device_timeout;
    void *cuda_context;
    VmafHipMessages messages;
} VhEngineConfig;

/* What frames take on their way to a GPU, in bytes. */
typedef struct VhTravelRoom {
    size_t unscaled; /* any one of them, before it is scaled */
    size_t parcel;   /* a pair, at the most */
} VhTravelRoom;

typedef enum VhSlotState {
    VH_SLOT_FREE,
    VH_SLOT_FILLING,   /* the caller has it */
    VH_SLOT_ON_DEVICE, /* only here can it get stuck */
    VH_SLOT_WITH_WORKERS,
} VhSlotState;

/* How to give a pair's frames back to the caller that lent them. */
typedef struct VhLoan {
    VmafHipRelease *release; /* or NULL */
    void *opaque;
} VhLoan;

/* One pair in flight. */
typedef struct VhSlot {
    VhEngine *engine;
    int index;
    VhSlotState state;

    const struct VhFeed *feed;
    VhInstance *const *instances; /* the feed's */
    bool all;
    VhTurn turn;
    VhRecords *records;
    VhBuffer *buffers[VH_RINGS][1 + VH_MAX_HISTORY];
    VhTransfer transfers[2], rgb_transfers[2];
    VhLoan loan;     /* while its frames are still read */
    bool is_packing; /* the workers are at them */

    VhParcel parcel;     /* pinned; or without memory: host frames go straight to their buffers */
    uint8_t *results;    /* in host memory */
    void *scratch;       /* on a GPU, the parcel lands there before the metrics run */
    float *terms;        /* only with a map */
    uint8_t *pinned_map; /* likewise, on a GPU: where its pixels arrive */
    VhChore chore;
} VhSlot;

/* What the backend must know of an instance, even when the feed that brought it has closed. */
typedef struct VhStep {
    const char *module, *matrix_module;
    size_t results_offset, constants_offset;
    size_t derived_offset; /* in a buffer of the archive; or of the frames, and then 0 for none */
    bool archived, mapped;
} VhStep;

struct VhEngine {
    const struct VhBackend *backend;
    void *backend_state;
    VmafHipBackend kind;
    int device;
    bool runtime_missing;
    char device_name[256];
    double timeout;
    VhCpuLevel level;
    VhWorkers *workers;

    /* A buffer holds a frame's planes, then its RGB planes, then its derived pictures. */
    VhLayout layout, rgb_layout;
    size_t buffer_size, archive_size;
    VhTravelRoom travel_room; /* for the first feed's frames */
    int history, archive_history;
    int n_steps;
    size_t results_size, constants_size, cpu_scratch_size, gpu_scratch_size, local_size;

    /* Zeros without a map. Its recipe follows the instances' constants. */
    VhCanvas canvas;
    size_t terms_size, recipe_offset;
    int backdrop_history; /* the distorted frames that an overlay keeps for their late turn */

    /* The lock guards the rest, and the feeds' queues. */
    VhLock lock;
    VhCondition progress;
    int status; /* the first failure */
    char error[768];
    int n_silences;
    bool stuck;

    int n_feeds;
    int n_packing, n_returning; /* loans */
    VhBuffer *rings[VH_RINGS];  /* each points at the buffer taken last */
    VhBuffer *last_reference;
    uint64_t last_reference_id;
    int n_slots, next_slot;
    VhSlot slots[VH_MAX_SLOTS];

    VhStep steps[];
};

static inline size_t vh_ring_buffer_size(const VhEngine *engine, int ring)
{
    return ring < VH_ARCHIVE ? engine->buffer_size : engine->archive_size;
}

/* The buffers that a ring needs for one feed's history and `n_slots` slots. */
static inline int vh_ring_share(const VhEngine *engine, int ring, int n_slots)
{
    if (ring < VH_ARCHIVE)
        return engine->history + n_slots + (ring == VH_DISTORTED ? engine->backdrop_history : 0);
    return engine->archive_history ? engine->archive_history + n_slots : 0;
}

const char *vh_backend_name(VmafHipBackend backend);

/* The planes that any instance reads, of either side. */
unsigned vh_planes_read(const VhEngineConfig *config);
VhTravelRoom vh_travel_room(const VhEngineConfig *config);

/* Seconds. */
double vh_engine_timeout(const VhEngineConfig *config);
/* Unless it is required, a backend that cannot start is reported and leaves *opened as it is. */
int vh_engine_try(VhEngine **opened, const VhEngineConfig *config, VmafHipBackend kind,
                  bool required);
void vh_report_no_start(const VmafHipMessages *messages, VmafHipBackend kind, bool required,
                        bool runtime_missing, const char *why);
void vh_engine_close(VhEngine *engine);
/* For a backend whose close returned false, once its thread is done. */
void vh_engine_free(VhEngine *engine);

/* For the backends and the slots. The caller holds the lock in the first two. */

void vh_engine_fail(VhEngine *engine, int status, const char *format, ...) VH_PRINTF(3, 4);
/* Waits for progress. Returns false, having failed the engine, if the device is stuck. */
bool vh_engine_wait(VhEngine *engine);

/* Starts engine->workers. */
int vh_engine_start_workers(VhEngine *engine, int n_workers);

#endif
