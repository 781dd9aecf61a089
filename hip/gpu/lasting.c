/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/lasting.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "gpu/open.h"

enum { TIMEOUT = 60 };

typedef struct Errand {
    void (*run)(struct Errand *errand, VhDevice *device);
    VhPlace place;
    VhMemoryKind kind;
    size_t size;
    void *memory;
} Errand;

typedef struct Visit {
    Errand errand;
    VhDevice device;
} Visit;

static void *visit_device(void *argument)
{
    Visit *visit = argument;
    const VhPlace *place = &visit->errand.place;
    if (!vh_device_open(&visit->device, place->backend, place->device, place->cuda_context))
        visit->errand.run(&visit->errand, &visit->device);
    return NULL;
}

static int send_errand(Errand *errand, const VmafHipMessages *messages)
{
    /* Its thread may yet wake up, so it is never freed. */
    static _Atomic(Visit *) stuck_visit;
    if (stuck_visit)
        return vh_fail(messages, -ETIMEDOUT, "the GPU's driver no longer answers");
    VhThread thread;
    Visit *visit = calloc(1, sizeof *visit);
    if (visit)
        visit->errand = *errand;
    if (!visit || vh_thread_start(&thread, visit_device, visit)) {
        free(visit);
        return vh_out_of_memory(messages);
    }
    if (!vh_thread_join_within(thread, TIMEOUT)) {
        vh_thread_detach(thread);
        stuck_visit = visit;
        return vh_fail(messages, -ETIMEDOUT, "the GPU gave no answer for %d seconds", TIMEOUT);
    }
    const int status = visit->device.status;
    if (status)
        vh_message(messages, VMAFHIP_ERROR, "the GPU cannot be used: %s", visit->device.error);
    *errand = visit->errand;
    free(visit);
    return status;
}

static void find_context(Errand *errand, VhDevice *device)
{
    VhContext context = NULL;
    if (device->owns_context && !VH_GPU(device, cuda_context_retain, &context, device->handle))
        errand->place.cuda_context = context;
}

int vh_keep_open(VhPlace *place, const VmafHipMessages *messages)
{
    Errand errand = {find_context, .place = *place};
    const int status = send_errand(&errand, messages);
    *place = errand.place;
    return status;
}

static void allocate(Errand *errand, VhDevice *device)
{
    if (errand->kind == VH_MEMORY_PINNED) {
        errand->memory = vh_pinned_alloc(device, errand->size);
        if (errand->memory)
            memset(errand->memory, 0, errand->size);
        return;
    }
    VhStream stream = vh_stream_create(device, false);
    errand->memory = vh_device_alloc(device, errand->size);
    VH_GPU(device, fill, errand->memory, 0, errand->size, stream);
    vh_stream_drain(device, stream);
    vh_stream_destroy(device, stream);
    if (device->status) {
        vh_device_free(device, errand->memory);
        errand->memory = NULL;
    }
}

int vh_lasting_alloc(void **memory, const VhPlace *place, VhMemoryKind kind, size_t size,
                     const VmafHipMessages *messages)
{
    Errand errand = {allocate, *place, kind, size, NULL};
    const int status = send_errand(&errand, messages);
    *memory = errand.memory;
    return status;
}

static void release(Errand *errand, VhDevice *device)
{
    if (errand->kind == VH_MEMORY_PINNED)
        vh_pinned_free(device, errand->memory);
    else
        vh_device_free(device, errand->memory);
}

void vh_lasting_free(void *memory, const VhPlace *place, VhMemoryKind kind)
{
    Errand errand = {release, *place, kind, 0, memory};
    send_errand(&errand, NULL);
}
