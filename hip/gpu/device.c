/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/device.h"

#include <stdio.h>
#include <string.h>

#include "base/c_locale.h"
#include "gpu/images.h"

enum { OLDEST_CUDA_CAPABILITY = 75 };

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

int vh_device_start_runtime(VhDevice *device, VmafHipBackend backend)
{
    memset(device, 0, sizeof *device);
    device->status = vh_gpu_api_load(&device->api, backend, device->error, sizeof device->error);
    device->runtime_found = device->status != -ENOENT;
    VH_GPU(device, init, 0);
    VH_GPU(device, version, &device->version);
    VH_GPU(device, device_count, &device->n_devices);
    return device->n_devices ? device->status
                             : vh_device_fail(device, -ENODEV, "the runtime found no GPU");
}

static void enter_hip(VhDevice *device, int index)
{
    _Alignas(16) char properties[VH_HIP_PROPERTIES_ROOM] = {0};
    VH_GPU(device, hip_set_device, index);
    VH_GPU(device, hip_properties, properties, index);
    /* Our code objects suit any setting of the features that follow, as in gfx90a:xnack-. */
    const char *arch = properties + device->api.hip_arch_name_offset;
    (void)snprintf(device->arch, sizeof device->arch, "%.*s", (int)strcspn(arch, ":"), arch);
}

static void enter_cuda(VhDevice *device, VhContext context)
{
    if (!context)
        device->owns_context = !VH_GPU(device, cuda_context_retain, &context, device->handle);
    VH_GPU(device, cuda_context_set, context);
    VH_GPU(device, cuda_context_device, &device->handle);
    int major = 0, minor = 0;
    VH_GPU(device, cuda_attribute, &major, VH_CUDA_CAPABILITY_MAJOR, device->handle);
    VH_GPU(device, cuda_attribute, &minor, VH_CUDA_CAPABILITY_MINOR, device->handle);
    (void)snprintf(device->arch, sizeof device->arch, "sm_%d%d", major, minor);
    if (major * 10 + minor < OLDEST_CUDA_CAPABILITY) {
        VH_GPU(device, device_name, device->name, sizeof device->name, device->handle);
        vh_device_fail(device, -ENODEV, "%s (%s) is older than Turing (sm_75), the first supported",
                       device->name, device->arch);
    }
}

int vh_device_open(VhDevice *device, VmafHipBackend backend, int index, void *cuda_context)
{
    if (vh_device_start_runtime(device, backend))
        return device->status;
    if (index < 0 || index >= device->n_devices) {
        return vh_device_fail(device, -ENODEV, "there is no device %d: the indices are 0 to %d",
                              index, device->n_devices - 1);
    }
    VH_GPU(device, device_get, &device->handle, index);
    if (device->api.is_hip)
        enter_hip(device, index);
    else
        enter_cuda(device, cuda_context);
    VH_GPU(device, device_name, device->name, sizeof device->name - 1, device->handle);

    if (!vh_kernel_image("import", device->arch)) {
        vh_device_fail(device, -ENODEV,
                       "this build has no kernels for %s (%s). Rebuild with: make GPU_ARCH=%s",
                       device->name, device->arch, device->api.is_hip ? device->arch : "sm_75");
    }
    return device->status;
}

void vh_device_close(VhDevice *device)
{
    while (device->n_modules)
        VH_GPU_ALWAYS(device, module_unload, device->modules[--device->n_modules].handle);
    if (device->owns_context) {
        VH_GPU_ALWAYS(device, cuda_context_set, NULL);
        VH_GPU_ALWAYS(device, cuda_context_release, device->handle);
    }
    device->owns_context = false;
}

VhModule vh_device_module(VhDevice *device, const char *name)
{
    for (int i = 0; i < device->n_modules; i++) {
        if (!strcmp(device->modules[i].name, name))
            return device->modules[i].handle;
    }
    const void *image = vh_kernel_image(name, device->arch);
    if (!image || device->n_modules == VH_MAX_MODULES)
        vh_device_fail(device, -ENOSYS, "cannot load the kernels of %s", name);
    VhModule module = NULL;
    if (VH_GPU(device, module_load, &module, image))
        return NULL;
    device->modules[device->n_modules].name = name;
    return device->modules[device->n_modules++].handle = module;
}

static VhFunction find_kernel(VhDevice *device, const char *module, const char *name)
{
    /* The names are literals, so their addresses will do. */
    for (int i = 0; i < device->n_kernels; i++) {
        if (device->kernels[i].name == name && device->kernels[i].module == module)
            return device->kernels[i].handle;
    }
    VhFunction function = NULL;
    VhModule loaded = vh_device_module(device, module);
    if (!VH_GPU(device, module_function, &function, loaded, name) &&
        device->n_kernels < VH_MAX_KERNELS) {
        device->kernels[device->n_kernels].module = module;
        device->kernels[device->n_kernels].name = name;
        device->kernels[device->n_kernels++].handle = function;
    }
    return function;
}

int vh_device_launch(VhDevice *device, VhStream stream, const char *module, const char *kernel,
                     VhDim grid, VhDim block, const void *args)
{
    VhFunction function = find_kernel(device, module, kernel);
    void *parameters[] = {(void *)args};
    return VH_GPU(device, launch, function, grid.x, grid.y, grid.z, block.x, block.y, block.z, 0,
                  stream, parameters, NULL);
}

int vh_device_launch_all(VhDevice *device, VhStream stream, const VhLaunchList *launches)
{
    for (size_t at = 0; at < launches->size;) {
        const VhLaunch *launch = (const VhLaunch *)(launches->entries + at);
        vh_device_launch(device, stream, launch->module, launch->kernel, launch->grid,
                         launch->block, launch->args);
        at += launch->size;
    }
    return device->status;
}

void *vh_device_alloc(VhDevice *device, size_t size)
{
    void *memory = NULL;
    return VH_GPU(device, device_alloc, &memory, VH_MAX(size, 1)) ? NULL : memory;
}

void vh_device_free(VhDevice *device, void *memory)
{
    if (memory)
        VH_GPU_ALWAYS(device, device_free, memory);
}

void *vh_pinned_alloc(VhDevice *device, size_t size)
{
    void *memory = NULL;
    return VH_GPU(device, pinned_alloc, &memory, VH_MAX(size, 1), 0) ? NULL : memory;
}

void vh_pinned_free(VhDevice *device, void *memory)
{
    if (memory)
        VH_GPU_ALWAYS(device, pinned_free, memory);
}

VhStream vh_stream_create(VhDevice *device, bool urgent)
{
    VhStream stream = NULL;
    const int priority = urgent ? -1 : 0;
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
