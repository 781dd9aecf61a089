/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/device.h"

#include "base/c_locale.h"
#include "gpu/cache.h"
#include "gpu/modules.h"

int vh_device_fail(VhDevice *device, int status, const char *format, ...)
{
    if (!device->status) {
        va_list values;
        va_start(values, format);
        vh_vsnprintf(device->error, sizeof device->error, format, values);
        va_end(values);
        device->status = status;
    }
    return device->status;
}

int vh_device_check(VhDevice *device, int result, size_t call)
{
    if (result == VH_GPU_SUCCESS)
        return device->status;
    return vh_device_fail(device, result == VH_GPU_OUT_OF_MEMORY ? -ENOMEM : -EIO,
                          "%s failed: %s (%d)", vh_gpu_call_name(&device->api, call),
                          vh_gpu_error_text(&device->api, result), result);
}

int vh_device_enter(VhDevice *device)
{
    return device->api.is_hip ? VH_GPU(device, hip_set_device, device->handle)
                              : VH_GPU(device, cuda_context_set, device->context);
}

void vh_device_close(VhDevice *device)
{
    vh_unload_modules(device);
    if (device->owns_context) {
        VH_GPU_ALWAYS(device, cuda_context_set, NULL);
        VH_GPU_ALWAYS(device, cuda_context_release, device->handle);
    }
    device->owns_context = false;
}

int vh_device_launch(VhDevice *device, VhStream stream, VhProof *proof, const char *module,
                     const char *kernel, VhDim grid, VhDim block, const void *args)
{
    VhFunction function = vh_find_kernel(device, module, kernel);
    void *n_launches = proof->tally; /* its first member */
    void *parameters[] = {(void *)args, (void *)&n_launches};
    proof->expected.n_launches++;
    return VH_GPU(device, launch, function, grid.x, grid.y, grid.z, block.x, block.y, block.z, 0,
                  stream, parameters, NULL);
}

int vh_device_launch_all(VhDevice *device, VhStream stream, VhProof *proof,
                         const VhLaunchList *launches)
{
    for (size_t at = 0; at < launches->size;) {
        const VhLaunch *launch = (const VhLaunch *)(launches->entries + at);
        vh_device_launch(device, stream, proof, launch->module, launch->kernel, launch->grid,
                         launch->block, launch->args);
        at += launch->size;
    }
    return device->status;
}

static int ask_runtime(const VhGpuApi *api, void **memory, bool is_pinned, size_t size)
{
    return is_pinned ? api->pinned_alloc(memory, size, 0) : api->device_alloc(memory, size);
}

static void *allocate(VhDevice *device, bool is_pinned, size_t size)
{
    void *memory = device->status ? NULL : vh_cache_take(device, is_pinned, size);
    if (memory || device->status)
        return memory;
    int result = ask_runtime(&device->api, &memory, is_pinned, size);
    if (result == VH_GPU_OUT_OF_MEMORY && vh_cache_flush(device))
        result = ask_runtime(&device->api, &memory, is_pinned, size);
    vh_device_check(device, result,
                    is_pinned ? offsetof(VhGpuApi, pinned_alloc)
                              : offsetof(VhGpuApi, device_alloc));
    if (result != VH_GPU_SUCCESS)
        return NULL;
    vh_cache_add(device, is_pinned, size, memory);
    return memory;
}

void *vh_device_alloc(VhDevice *device, size_t size)
{
    return allocate(device, false, VH_MAX(size, 1));
}

void vh_device_free(VhDevice *device, void *memory)
{
    if (memory && !vh_cache_give_back(device, memory))
        VH_GPU_ALWAYS(device, device_free, memory);
}

void *vh_pinned_alloc(VhDevice *device, size_t size)
{
    return allocate(device, true, VH_MAX(size, 1));
}

void vh_pinned_free(VhDevice *device, void *memory)
{
    if (memory && !vh_cache_give_back(device, memory))
        VH_GPU_ALWAYS(device, pinned_free, memory);
}

VhStream vh_stream_create(VhDevice *device, bool urgent)
{
    VhStream stream = NULL;
    /* ROCm keeps four queues for each priority, and RDNA 2 is reported to hang beyond eight. */
    const int priority = urgent && !device->api.is_hip ? -1 : 0;
    return VH_GPU(device, stream_create, &stream, VH_GPU_STREAM_NON_BLOCKING, priority) ? NULL
                                                                                        : stream;
}

void vh_stream_drain(VhDevice *device, VhStream stream)
{
    if (!stream)
        return;
    /* The call may report an earlier fault without having waited, so it gets a second try. */
    const int result = device->api.stream_sync(stream);
    if (result != VH_GPU_SUCCESS) {
        vh_device_check(device, result, offsetof(VhGpuApi, stream_sync));
        VH_GPU_ALWAYS(device, stream_sync, stream);
    }
}

void vh_stream_destroy(VhDevice *device, VhStream stream)
{
    if (stream)
        VH_GPU_ALWAYS(device, stream_destroy, stream);
}

VhEvent vh_event_create(VhDevice *device)
{
    VhEvent event = NULL;
    return VH_GPU(device, event_create, &event, VH_GPU_EVENT_DISABLE_TIMING) ? NULL : event;
}

void vh_event_destroy(VhDevice *device, VhEvent event)
{
    if (event)
        VH_GPU_ALWAYS(device, event_destroy, event);
}

int vh_stream_follow(VhDevice *device, VhStream follower, VhStream leader, VhEvent event)
{
    VH_GPU(device, event_record, event, leader);
    return VH_GPU(device, stream_wait, follower, event, 0);
}
