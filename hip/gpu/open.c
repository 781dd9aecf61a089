/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/open.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dynamic_library.h"
#include "gpu/cache.h"
#include "gpu/driver.h"
#include "gpu/hip_search.h"
#include "gpu/images.h"

enum { OLDEST_CUDA_CAPABILITY = 75, OLDEST_MATRIX_CAPABILITY = 80, MOST_RUNTIMES = 8 };
/* Integrated graphics share the cores' memory and power. This puts them below the smallest card. */
enum { INTEGRATED_DIVISOR = 64 };

static void describe_hip(VhDevice *device, int index)
{
    _Alignas(16) char properties[VH_HIP_PROPERTIES_ROOM] = {0};
    VH_GPU(device, hip_properties, properties, index);
    /* Our code objects suit any setting of the features that follow, as in gfx90a:xnack-. */
    const char *arch = properties + device->api.hip_arch_name_offset;
    (void)snprintf(device->arch, sizeof device->arch, "%.*s", (int)strcspn(arch, ":"), arch);
    VH_GPU(device, device_attribute, &device->rank, VH_HIP_MULTIPROCESSORS, device->handle);
    VH_GPU(device, hip_pci_address, device->pci_address, sizeof device->pci_address - 1, index);
    /* From RDNA on, HIP counts pairs of compute units. */
    device->rank *= strncmp(arch, "gfx9", 4) ? 128 : 64;
    /* Only the tests' mock runtime has this feature. */
    device->has_matrix_unit = strstr(arch, ":mock-matrices+") != NULL;
}

static bool has_matrix_unit(int capability)
{
    const char *setting = getenv("VMAF_HIP_MATRICES");
    return capability >= OLDEST_MATRIX_CAPABILITY && !(setting && !strcmp(setting, "0"));
}

static void describe_cuda(VhDevice *device)
{
    int major = 0, minor = 0;
    VH_GPU(device, device_attribute, &major, VH_CUDA_CAPABILITY_MAJOR, device->handle);
    VH_GPU(device, device_attribute, &minor, VH_CUDA_CAPABILITY_MINOR, device->handle);
    VH_GPU(device, device_attribute, &device->rank, VH_CUDA_MULTIPROCESSORS, device->handle);
    const int capability = major * 10 + minor;
    (void)snprintf(device->arch, sizeof device->arch, "sm_%d", capability);
    device->rank *= capability <= 80 ? 64 : 128;
    device->has_matrix_unit = has_matrix_unit(capability);
    if (capability < OLDEST_CUDA_CAPABILITY) {
        vh_device_fail(device, -ENODEV, "%s (%s) is older than Turing (sm_75), the first supported",
                       device->name, device->arch);
    }
}

/* The GPU that device->handle stands for. */
static int describe(VhDevice *device, int index)
{
    VH_GPU(device, device_name, device->name, sizeof device->name - 1, device->handle);
    if (device->api.is_hip)
        describe_hip(device, index);
    else
        describe_cuda(device);
    int is_integrated = 0;
    VH_GPU(device, device_attribute, &is_integrated,
           device->api.is_hip ? VH_HIP_INTEGRATED : VH_CUDA_INTEGRATED, device->handle);
    device->rank /= is_integrated ? INTEGRATED_DIVISOR : 1;
    if (!vh_has_kernels(device->arch)) {
        vh_device_fail(device, -ENODEV,
                       "this build has no kernels for %s (%s). If your clang knows that target, "
                       "rebuild with: make GPU_ARCH=%s",
                       device->name, device->arch, device->api.is_hip ? device->arch : "sm_75");
    }
    return device->status;
}

int vh_device_describe(VhDevice *device, int index)
{
    if (index < 0 || index >= device->n_devices) {
        return vh_device_fail(device, -ENODEV, "there is no device %d: the indices are 0 to %d",
                              index, device->n_devices - 1);
    }
    VH_GPU(device, device_get, &device->handle, index);
    return describe(device, index);
}

static int start_library(VhDevice *device, VmafHipBackend backend, const char *name, void *library)
{
    *device = (VhDevice){.runtime_found = true, .library = name};
    device->status =
        vh_gpu_api_bind(&device->api, backend, library, device->error, sizeof device->error);
    if (device->status)
        return device->status;
    const int result = device->api.init(0);
    if (device->api.is_hip && result == VH_GPU_INVALID_DEVICE) { /* ROCm 5 says no more than that */
        vh_device_fail(device, -ENODEV,
                       "the runtime found no GPU that it knows (hipErrorInvalidDevice): there is "
                       "none, or /dev/kfd cannot be opened, or the GPU is newer than this ROCm");
    }
    vh_device_check(device, result, offsetof(VhGpuApi, init));
    VH_GPU(device, version, &device->version);
    VH_GPU(device, device_count, &device->n_devices);
    return device->n_devices ? device->status
                             : vh_device_fail(device, -ENODEV, "the runtime found no GPU");
}

static int start_cuda(VhDevice *device)
{
    *device = (VhDevice){0};
    char why[sizeof device->error];
    void *library = vh_library_open(VH_CUDA_LIBRARY, why, sizeof why);
    if (library)
        return start_library(device, VMAFHIP_BACKEND_CUDA, VH_CUDA_LIBRARY, library);
    return vh_device_fail(device, -ENOENT, "%s",
                          *why ? why : "there is no " VH_CUDA_LIBRARY " " VH_LIBRARY_PLACE);
}

/* A call that fails is the runtime's failure, but a GPU with no kernels is not. */
static bool has_usable_gpu(VhDevice *device)
{
    for (int i = 0; i < device->n_devices && !device->status; i++) {
        VhDevice gpu = *device;
        if (!vh_device_describe(&gpu, i))
            return true;
        if (gpu.status != -ENODEV)
            vh_device_fail(device, gpu.status, "%s", gpu.error);
    }
    return false;
}

/* What was learnt from the HIP runtimes that could not be used. */
typedef struct Misses {
    int n_libraries;
    void *libraries[MOST_RUNTIMES];
    VhDevice best; /* the first that has GPUs, else the first */
    char problems[sizeof(VhDevice){0}.error];
} Misses;

static bool is_new(Misses *misses, void *library)
{
    for (int i = 0; i < misses->n_libraries; i++)
        if (misses->libraries[i] == library)
            return false;
    misses->libraries[misses->n_libraries++] = library;
    return true;
}

static void add_problem(Misses *misses, const char *name, const char *problem)
{
    const size_t length = strlen(misses->problems);
    if (!strstr(misses->problems, problem))
        (void)snprintf(misses->problems + length, sizeof misses->problems - length, "%s%s: %s",
                       length ? "; " : "", name, problem);
}

static int start_hip(VhDevice *device)
{
    Misses misses = {.best.status = -ENOENT};
    for (int i = 0; vh_hip_candidate(i) && misses.n_libraries < MOST_RUNTIMES; i++) {
        const char *name = vh_hip_candidate(i);
        char why[sizeof device->error];
        void *library = vh_library_open(name, why, sizeof why);
        if (*why)
            add_problem(&misses, name, why);
        if (!library || !is_new(&misses, library))
            continue;
        if (!start_library(device, VMAFHIP_BACKEND_HIP, name, library) && has_usable_gpu(device))
            return 0;
        if (device->status)
            add_problem(&misses, name, device->error);
        if (!misses.best.runtime_found || (misses.best.status && !device->status))
            misses.best = *device;
    }
    *device = misses.best;
    if (device->status)
        (void)snprintf(device->error, sizeof device->error, "%s",
                       *misses.problems ? misses.problems : vh_hip_not_found());
    return device->status;
}

int vh_device_start_runtime(VhDevice *device, VmafHipBackend backend)
{
    return backend == VMAFHIP_BACKEND_HIP ? start_hip(device) : start_cuda(device);
}

int vh_device_open(VhDevice *device, VmafHipBackend backend, int index, void *cuda_context)
{
    if (vh_device_start_runtime(device, backend))
        return device->status;
    if (device->api.is_hip) {
        vh_device_describe(device, index);
        vh_device_enter(device);
        vh_cache_attach(device);
        return device->status;
    }
    VhContext context = cuda_context;
    if (!context && !vh_device_describe(device, index))
        device->owns_context = !VH_GPU(device, cuda_context_retain, &context, device->handle);
    device->context = context;
    vh_device_enter(device);
    if (cuda_context && !VH_GPU(device, cuda_context_device, &device->handle))
        describe(device, 0);
    vh_cache_attach(device);
    return device->status;
}
