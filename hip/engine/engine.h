/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An engine keeps pairs in flight on one backend, each in a slot. Callers use it through a feed. */
#ifndef VH_ENGINE_ENGINE_H
#define VH_ENGINE_ENGINE_H

#include "base/thread.h"
#include "engine/records.h"
#include "engine/ring.h"
#include "picture/packed_frames.h"

enum { VH_MAX_SLOTS = 32 };

/*
 * Ring `side` holds that side's frames. Ring VH_HISTORY_RING + side holds the derived pictures of
 * metrics with a long_history, so that whole frames need not be kept as long.
 */
enum { VH_HISTORY_RING = 2, VH_RINGS = 4 };

/*
 * Which instances a slot runs. A title's first pairs take two turns: instances with a long_history
 * run in the late one, and the others in the early one. See temporal_padding.h.
 */
typedef enum VhTurn { VH_TURN_WHOLE, VH_TURN_EARLY, VH_TURN_LATE } VhTurn;

typedef struct VhEngine VhEngine;

typedef struct VhEngineConfig {
    /* Already set up for `geometry`. They must outlive the feed. */
    VhInstance *const *instances;
    int n_instances;
    VhGeometry geometry;
    /* One whose size differs from the geometry's is scaled, and so is chroma that is read. */
    VmafHipFormat distorted, reference;
    VhKernel kernel;
    VhColour sample_colours[2]; /* by side: of the YUV, for targets of ICtCp */
    size_t work_size;           /* that the converters need; the feed fills it in */
    int rgb_depths[2];          /* by side: of the frames' rgb planes, or 0 if those are not read */
    const VhInstance *mapped;   /* the one of the instances whose map is wanted, or NULL */
    VmafHipMapStyle map_style;

    VmafHipBackend backend;
    int device, n_threads, frames_in_flight;
    double device_timeout;
    void *cuda_context;
    bool checks_gpu; /* against the CPU, where that is due: see cpu_check.h */
    VmafHipMessages messages;
} VhEngineConfig;

/* The memory that uploading frames to a GPU needs, in bytes. */
typedef struct VhUploadSizes {
    size_t unscaled; /* the largest frame that is scaled on the GPU */
    size_t packed;   /* a packed pair, in the worst case */
} VhUploadSizes;

typedef enum VhSlotState {
    VH_SLOT_FREE,
    VH_SLOT_FILLING,   /* the caller has it */
    VH_SLOT_ON_DEVICE, /* the only state in which it can hang */
    VH_SLOT_WITH_WORKERS,
} VhSlotState;

/* The callback that gives a borrowed pair of frames back to its owner. */
typedef struct VhBorrowedFrames {
    VmafHipRelease *release; /* or NULL */
    void *opaque;
} VhBorrowedFrames;

/* One pair in flight. */
typedef struct VhSlot {
    VhEngine *engine;
    int index;
    VhSlotState state;

    const struct VhFeed *feed;
    VhInstance *const *instances;          /* the feed's */
    const struct VhConverters *converters; /* likewise */
    bool all;
    VhTurn turn;
    VhRecords *records;
    VhBuffer *buffers[VH_RINGS][1 + VH_MAX_HISTORY];
    VhTransfer transfers[VH_PARTS][2];
    VhBorrowedFrames borrowed; /* set while the engine still reads the frames */
    bool is_packing;           /* the workers are packing those frames */

    VhPackedFrames packed; /* pinned; if its memory is NULL, host frames are copied unpacked */
    uint8_t *results;      /* in host memory */
    void *scratch;         /* on a GPU, it first receives the packed frames */
    float *terms;          /* only with a map */
    uint8_t *pinned_map;   /* likewise, on a GPU: where its pixels arrive */
    uint32_t checksum;     /* of the results and the map, as they left the GPU */
    int n_tries;           /* that the GPU has spoiled by losing work */
    VhPostedTask task;
} VhSlot;

/* What the backend must know of an instance, even when the feed that brought it has closed. */
typedef struct VhStep {
    const char *module, *matrix_module;
    size_t results_offset, constants_offset;
    size_t derived_offset; /* in a history buffer; else in a frame's, where 0 means none */
    int target;            /* the engine's, or -1 */
    bool has_long_history, mapped;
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

    /* A buffer holds a frame's planes, then its RGB planes, its alpha and its derived pictures. */
    VhLayout layouts[VH_PARTS];
    size_t buffer_size, history_buffer_size;
    VhUploadSizes upload_sizes; /* for the first feed's frames */
    int history, long_history;
    int n_steps;
    /* See targets.h. The workspace is in the backend's memory. */
    int n_targets;
    struct {
        VhLayout layout;
        size_t offset; /* in a frame's buffer */
    } targets[VH_MAX_TARGETS];
    size_t targets_size, workspace_size;
    void *workspace;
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
    int n_packing, n_returning; /* borrowed pairs */
    VhBuffer *rings[VH_RINGS];  /* each points at the buffer taken last */
    VhBuffer *last_reference;
    uint64_t last_reference_id;
    int n_slots, next_slot;
    VhSlot slots[VH_MAX_SLOTS];

    VhStep steps[];
};

static inline size_t vh_ring_buffer_size(const VhEngine *engine, int ring)
{
    return ring < VH_HISTORY_RING ? engine->buffer_size : engine->history_buffer_size;
}

/* The buffers that a ring needs for one feed's history and `n_slots` slots. */
static inline int vh_ring_share(const VhEngine *engine, int ring, int n_slots)
{
    if (ring < VH_HISTORY_RING)
        return engine->history + n_slots + (ring == VH_DISTORTED ? engine->backdrop_history : 0);
    return engine->long_history ? engine->long_history + n_slots : 0;
}

const char *vh_backend_name(VmafHipBackend backend);

/* The planes that any instance reads, of either side. A converter reads them all. */
unsigned vh_planes_read(const VhEngineConfig *config);
VhUploadSizes vh_upload_sizes(const VhEngineConfig *config);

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

/* For the backends and the slots. The caller holds the lock in the first three. */

void vh_engine_fail(VhEngine *engine, int status, const char *format, ...) VH_PRINTF(3, 4);
/* Fails it because its GPU has been wrong. `auto` then passes that GPU over. */
void vh_engine_distrust(VhEngine *engine, const char *why);
/* Waits for progress. Returns false, having failed the engine, if the device is stuck. */
bool vh_engine_wait(VhEngine *engine);

/* Starts engine->workers. */
int vh_engine_start_workers(VhEngine *engine, int n_workers);

#endif
