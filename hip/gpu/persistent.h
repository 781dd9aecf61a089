/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Pinned and device memory that outlives any engine. Any thread may call these. Each call runs on a
 * new thread, so that the caller's current device is unchanged and a hung driver times out.
 */
#ifndef VH_GPU_PERSISTENT_H
#define VH_GPU_PERSISTENT_H

#include "base/message.h"

typedef struct VhPlace {
    VmafHipBackend backend;
    int device;
    void *cuda_context; /* if set, `device` is not read */
} VhPlace;

typedef enum VhMemoryKind { VH_MEMORY_PLAIN, VH_MEMORY_PINNED, VH_MEMORY_DEVICE } VhMemoryKind;

static inline bool vh_same_place(const VhPlace *a, const VhPlace *b)
{
    return a->backend == b->backend && a->device == b->device && a->cuda_context == b->cuda_context;
}

/*
 * Keeps the GPU open until the process ends, as the other calls do too, so that later engines start
 * quickly. On CUDA, a place without a context gets the GPU's primary one.
 */
int vh_keep_open(VhPlace *place, const VmafHipMessages *messages);

/* In bytes, or 0 if the GPU cannot be used. */
size_t vh_free_device_memory(const VhPlace *place);

/* Pinned or device memory, of zeros. */
int vh_persistent_alloc(void **memory, const VhPlace *place, VhMemoryKind kind, size_t size,
                        const VmafHipMessages *messages);
/* The memory is lost if no thread can be started. */
void vh_persistent_free(void *memory, const VhPlace *place, VhMemoryKind kind);

#endif
