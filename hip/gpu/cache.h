/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Keeps a GPU's context, kernels and memory from one engine to the next, for a program that scores
 * many short videos. To load kernels takes longer than such a video, and to free memory makes every
 * other stream of the GPU wait.
 */
#ifndef VH_GPU_CACHE_H
#define VH_GPU_CACHE_H

#include "base/thread.h"
#include "gpu/device.h"

typedef struct VhGpuCache {
    struct VhGpuCache *next;
    bool is_hip;
    int handle;
    VhContext context;

    VhLock code_lock; /* held while loading, so that a kernel is loaded once */
    int n_codes;
    VhCode codes[VH_MAX_KERNELS];

    VhLock memory_lock;
    struct VhBlock *blocks; /* the idle ones are in the order in which they became so */
} VhGpuCache;

/* Until the process ends. So must every CUDA context that the caller hands in. */
void vh_enable_gpu_caches(void);
bool vh_gpu_caches_are_enabled(void);

/* Sets device->cache for a device that has just opened, if caches are enabled. */
void vh_cache_attach(VhDevice *device);

/* An idle block of about that size, or NULL. As much idle memory is then freed instead. */
void *vh_cache_take(VhDevice *device, bool is_pinned, size_t size);

/* Frees all idle blocks. Returns whether there were any. */
bool vh_cache_flush(VhDevice *device);

/* For a block that has just been allocated. */
void vh_cache_add(VhDevice *device, bool is_pinned, size_t size, void *memory);

/* False if the caller must free it. */
bool vh_cache_give_back(VhDevice *device, void *memory);

#endif
