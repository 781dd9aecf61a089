/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/helper.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "gpu/open.h"
#include "gpu/proof.h"
#include "picture/samples.h"

/* The tally comes before the results, so that one copy brings both. */
enum { TALLY_ROOM = 256 };

struct VhGpuHelper {
    VhDevice device;
    VhContext callers;
    const VmafHipMessages *messages;
    double timeout;
    VhStream stream;
    VhEvent event;
    VhProof proof; /* its tally is NULL until that has been cleared */
    uint8_t *buffers[VH_HELPER_BUFFERS], *pinned;
    size_t sizes[VH_HELPER_BUFFERS];
};

static void note_callers_context(VhGpuHelper *h)
{
    if (h->device.api.cuda_context_get)
        VH_GPU_ALWAYS(&h->device, cuda_context_get, &h->callers);
}

static void enter(VhGpuHelper *h)
{
    note_callers_context(h);
    vh_device_enter(&h->device);
}

static void restore_callers_context(VhGpuHelper *h)
{
    if (h->device.context)
        VH_GPU_ALWAYS(&h->device, cuda_context_set, h->callers);
}

static int leave(VhGpuHelper *h)
{
    restore_callers_context(h);
    if (!h->device.status)
        return 0;
    return vh_fail(h->messages, h->device.status, "the frames on the GPU cannot be matched: %s",
                   h->device.error);
}

int vh_helper_open(VhGpuHelper **opened, void *cuda_context, double timeout,
                   const VmafHipMessages *messages)
{
    const VmafHipBackend backend = cuda_context ? VMAFHIP_BACKEND_CUDA : VMAFHIP_BACKEND_HIP;
    VhGpuHelper *h = *opened = calloc(1, sizeof *h);
    if (!h)
        return vh_out_of_memory(messages);
    h->messages = messages;
    h->timeout = timeout;
    if (!vh_device_start_runtime(&h->device, backend)) {
        note_callers_context(h);
        vh_device_open(&h->device, backend, 0, cuda_context);
    }
    h->stream = vh_stream_create(&h->device, true);
    h->event = vh_event_create(&h->device);
    return leave(h);
}

static void grow(VhGpuHelper *h, int buffer, size_t size)
{
    vh_device_free(&h->device, h->buffers[buffer]);
    h->buffers[buffer] = vh_device_alloc(&h->device, TALLY_ROOM + size);
    if (buffer == VH_HELPER_RESULTS) {
        vh_pinned_free(&h->device, h->pinned);
        h->pinned = vh_pinned_alloc(&h->device, TALLY_ROOM + size);
        h->proof.tally = NULL;
    }
    h->sizes[buffer] = h->device.status ? 0 : size;
}

int vh_helper_reserve(VhGpuHelper *h, int buffer, size_t size, void **memory)
{
    int status = 0;
    if (size > h->sizes[buffer]) {
        enter(h);
        grow(h, buffer, size);
        status = leave(h);
    }
    *memory = status ? NULL : h->buffers[buffer] + TALLY_ROOM;
    return status;
}

/* A kernel takes microseconds, which is too short to sleep for. */
static int await_stream(VhGpuHelper *h)
{
    VhDevice *device = &h->device;
    const double deadline = vh_seconds() + h->timeout;
    if (VH_GPU(device, event_record, h->event, h->stream))
        return device->status;
    int result;
    while ((result = device->api.event_query(h->event)) == VH_GPU_NOT_READY) {
        if (vh_seconds() > deadline)
            return vh_device_fail(device, -ETIMEDOUT, "no answer for %g s", h->timeout);
        sched_yield();
    }
    return vh_device_check(device, result, offsetof(VhGpuApi, event_query));
}

/* Returns false if the launch or the copy was lost. */
static bool try_launch(VhGpuHelper *h, const VhHelperLaunch *launch, size_t size)
{
    const VhDim block = {VH_SAMPLES_THREADS_X, VH_SAMPLES_THREADS_Y, 1};
    const VhDim grid = {VH_DIV_UP(launch->columns, block.x), VH_DIV_UP(launch->rows, block.y), 1};
    void *results = h->buffers[VH_HELPER_RESULTS];
    VhTally *downloaded = (VhTally *)h->pinned;
    if (!h->proof.tally) {
        h->proof = (VhProof){results, {0}};
        *downloaded = h->proof.expected;
        VH_GPU(&h->device, fill, results, 0, TALLY_ROOM, h->stream);
    }
    vh_device_launch(&h->device, h->stream, &h->proof, "match", launch->kernel, grid, block,
                     launch->args);
    VH_GPU(&h->device, download, h->pinned, results, TALLY_ROOM + size, h->stream);
    if (await_stream(h) || vh_proof_holds(&h->proof, *downloaded))
        return true;
    h->proof.tally = NULL;
    return false;
}

int vh_helper_run(VhGpuHelper *h, const VhHelperLaunch *launch, void *to, size_t size)
{
    enter(h);
    if (!h->pinned)
        grow(h, VH_HELPER_RESULTS, 0);
    vh_stream_follow(&h->device, h->stream, launch->after, h->event);
    for (int tries = 1; !h->device.status && !try_launch(h, launch, size); tries++)
        if (tries == VH_MOST_TRIES)
            vh_give_up(&h->device);
    if (size && !h->device.status)
        memcpy(to, h->pinned + TALLY_ROOM, size);
    return leave(h);
}

void *vh_helper_stream(const VhGpuHelper *h)
{
    return h->stream;
}

void vh_helper_close(VhGpuHelper **closed)
{
    VhGpuHelper *h = *closed;
    *closed = NULL;
    /* Freeing anything would wait for a device that gives no answer. */
    if (h && h->stream && h->device.status != -ETIMEDOUT) {
        h->device.status = 0;
        enter(h);
        vh_stream_drain(&h->device, h->stream);
        for (int i = 0; i < VH_HELPER_BUFFERS; i++)
            vh_device_free(&h->device, h->buffers[i]);
        vh_pinned_free(&h->device, h->pinned);
        vh_event_destroy(&h->device, h->event);
        vh_stream_destroy(&h->device, h->stream);
        vh_device_close(&h->device);
        restore_callers_context(h);
    }
    free(h);
}
