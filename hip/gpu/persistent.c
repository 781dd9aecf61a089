/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/persistent.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "gpu/open.h"

enum { TIMEOUT = 60 };

typedef struct Task {
    void (*run)(struct Task *task, VhDevice *device);
    VhPlace place;
    VhMemoryKind kind;
    size_t size;
    void *memory;
} Task;

typedef struct Visit {
    Task task;
    VhDevice device;
} Visit;

static void *visit_device(void *argument)
{
    Visit *visit = argument;
    const VhPlace *place = &visit->task.place;
    if (!vh_device_open(&visit->device, place->backend, place->device, place->cuda_context))
        visit->task.run(&visit->task, &visit->device);
    return NULL;
}

static int run_on_thread(Task *task, const VmafHipMessages *messages)
{
    /* Its thread may yet wake up, so it is never freed. */
    static _Atomic(Visit *) stuck_visit;
    if (stuck_visit)
        return vh_fail(messages, -ETIMEDOUT, "the GPU's driver no longer answers");
    VhThread thread;
    Visit *visit = calloc(1, sizeof *visit);
    if (visit)
        visit->task = *task;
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
    *task = visit->task;
    free(visit);
    return status;
}

static void find_context(Task *task, VhDevice *device)
{
    VhContext context = NULL;
    if (device->owns_context && !VH_GPU(device, cuda_context_retain, &context, device->handle))
        task->place.cuda_context = context;
}

int vh_keep_open(VhPlace *place, const VmafHipMessages *messages)
{
    Task task = {find_context, .place = *place};
    const int status = run_on_thread(&task, messages);
    *place = task.place;
    return status;
}

static void measure_memory(Task *task, VhDevice *device)
{
    VH_GPU(device, memory_info, &task->size, &(size_t){0});
}

size_t vh_free_device_memory(const VhPlace *place)
{
    Task task = {measure_memory, .place = *place};
    return run_on_thread(&task, NULL) < 0 ? 0 : task.size;
}

static void allocate(Task *task, VhDevice *device)
{
    if (task->kind == VH_MEMORY_PINNED) {
        task->memory = vh_pinned_alloc(device, task->size);
        if (task->memory)
            memset(task->memory, 0, task->size);
        return;
    }
    VhStream stream = vh_stream_create(device, false);
    task->memory = vh_device_alloc(device, task->size);
    VH_GPU(device, fill, task->memory, 0, task->size, stream);
    vh_stream_drain(device, stream);
    vh_stream_destroy(device, stream);
    if (device->status) {
        vh_device_free(device, task->memory);
        task->memory = NULL;
    }
}

int vh_persistent_alloc(void **memory, const VhPlace *place, VhMemoryKind kind, size_t size,
                        const VmafHipMessages *messages)
{
    Task task = {allocate, *place, kind, size, NULL};
    const int status = run_on_thread(&task, messages);
    *memory = task.memory;
    return status;
}

static void release(Task *task, VhDevice *device)
{
    if (task->kind == VH_MEMORY_PINNED)
        vh_pinned_free(device, task->memory);
    else
        vh_device_free(device, task->memory);
}

void vh_persistent_free(void *memory, const VhPlace *place, VhMemoryKind kind)
{
    Task task = {release, *place, kind, 0, memory};
    run_on_thread(&task, NULL);
}
