/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The engine's insides, and the small table behind which the CPU and the GPUs stand. */
#ifndef VH_ENGINE_BACKEND_H
#define VH_ENGINE_BACKEND_H

#include <pthread.h>

#include "engine/engine.h"
#include "picture/stage.h"

enum { VH_DISTORTED, VH_REFERENCE };
enum { VH_MAX_SLOTS = 32 };

typedef struct VhEngine VhEngine;

/* A picture in the backend's memory. Each side has a ring of them. */
typedef struct VhBuffer {
    void *memory;
    unsigned planes;
    int n_users;
    struct VhBuffer *next;
} VhBuffer;

typedef enum VhSlotState {
    VH_SLOT_FREE,
    VH_SLOT_FILLING,   /* the caller has it */
    VH_SLOT_ON_DEVICE, /* only here can it get stuck */
    VH_SLOT_WITH_WORKERS,
} VhSlotState;

/* One pair in flight. */
typedef struct VhSlot {
    VhEngine *engine;
    int index;
    VhSlotState state;

    VhFeed *feed;
    VhInstance *const *instances; /* the feed's */
    bool all;
    VhRecords *records;
    VhBuffer *buffers[2][1 + VH_MAX_HISTORY];
    VhTransfer transfers[2];

    void *staging[2]; /* where host frames go first, or NULL: straight to their buffers */
    uint8_t *results; /* in host memory */
    void *scratch;
    VhChore chore;
} VhSlot;

/* What the backend must know of an instance, even when the feed that brought it has closed. */
typedef struct VhStep {
    const char *module;
    size_t results_offset, constants_offset;
} VhStep;

/* Each call that fails has told vh_engine_fail why. */
typedef struct VhBackend {
    /* Sets n_slots, the workers and the names, and fills each ring with n_slots + history buffers.
     */
    int (*open)(VhEngine *engine, const VhEngineConfig *config);
    /* Adds `history` buffers to each ring. */
    int (*grow)(VhEngine *engine);
    /* Takes a filled slot, which ends in vh_slot_done. Reads no caller's frame after returning. */
    int (*run)(VhSlot *slot);
    /* Also after a failed open. False: the device is stuck, and the engine must stay allocated. */
    bool (*close)(VhEngine *engine);
} VhBackend;

extern const VhBackend vh_cpu_backend, vh_gpu_backend;

struct VhEngine {
    const VhBackend *backend;
    void *backend_state;
    VmafHipBackend kind;
    bool runtime_missing;
    char device_name[256];
    double timeout;
    VhCpuLevel level;
    VhWorkers *workers;

    VhLayout layout;
    int history;
    int n_steps;
    size_t results_size, constants_size, cpu_scratch_size, gpu_scratch_size, local_size;

    /* The lock guards the rest, and the feeds' queues. */
    pthread_mutex_t lock;
    pthread_cond_t progress;
    int status; /* the first failure */
    char error[768];
    int n_silences;
    bool stuck;

    int n_feeds;
    VhBuffer *rings[2]; /* each points at the buffer taken last */
    VhBuffer *last_reference;
    uint64_t last_reference_id;
    int n_slots, next_slot;
    VhSlot slots[VH_MAX_SLOTS];

    VhStep steps[];
};

/* For the backends. The caller holds the lock in the first three. */

void vh_engine_fail(VhEngine *engine, int status, const char *format, ...) VH_PRINTF(3, 4);
/* Waits for progress. Returns false, having failed the engine, if the device is stuck. */
bool vh_engine_wait(VhEngine *engine);
/* Frees the slot. Its records come out only if they are `complete`. */
void vh_slot_done(VhSlot *slot, bool complete);

/* Takes `memory` only if it succeeds. */
bool vh_ring_add(VhBuffer **ring, void *memory);
/* Removes any one buffer and returns its memory; NULL when the ring is empty. */
void *vh_ring_remove(VhBuffer **ring);

/* As many slots as fit in `budget` bytes, unless the user named a number. */
int vh_slot_count(const VhEngineConfig *config, size_t slot_size, size_t budget, int most);

/* Starts engine->workers. */
int vh_engine_start_workers(VhEngine *engine, int n_workers);

/* A job with the slot's pictures, and nothing else set. */
VhJob vh_slot_job(const VhSlot *slot);

/* Turns the slot's results into its records, and frees it. */
void vh_slot_reduce(VhSlot *slot, void *local);

const char *vh_backend_name(VmafHipBackend backend);

/* Opens the backend that the configuration asks for, or the best that works. */
int vh_engine_open(VhEngine **engine, const VhEngineConfig *config);
void vh_engine_close(VhEngine *engine);
/* For a backend whose close returned false, once its thread is done. */
void vh_engine_free(VhEngine *engine);

#endif
