/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The interface that the CPU backend and the GPU backend implement. */
#ifndef VH_ENGINE_BACKEND_H
#define VH_ENGINE_BACKEND_H

#include "engine/slot.h"

/* A call that fails has passed its cause to vh_engine_fail. */
typedef struct VhBackend {
    /* Sets n_slots, the workers and the names, and gives each ring its share of buffers. */
    int (*open)(VhEngine *engine, const VhEngineConfig *config);
    /* Adds to each ring the buffers for one more feed's history. */
    int (*grow)(VhEngine *engine);
    /* Points *tables at a copy that the backend can read. NULL if it can read them already. */
    int (*keep_tables)(VhEngine *engine, const uint8_t **tables, size_t size);
    /*
     * Runs a filled slot, and later calls vh_slot_done. Only borrowed frames are read after it
     * returns.
     */
    int (*run)(VhSlot *slot);
    /* Says that a slot's frames are packed. NULL if `run` cannot wait for that. Holds the lock. */
    void (*wake)(VhEngine *engine);
    /* Also after a failed open. False: the device is stuck, and the engine must stay allocated. */
    bool (*close)(VhEngine *engine);
} VhBackend;

extern const VhBackend vh_cpu_backend, vh_gpu_backend;

#endif
