/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that count, describe and select the mock runtime's GPUs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/gpu_api.h"
#include "mock/state.h"

enum { USUAL_MULTIPROCESSORS = 48 };

static _Thread_local int current;

/* False if there is no such GPU. */
static bool find_gpu(int index, Gpu *gpu)
{
    *gpu = (Gpu){.multiprocessors = USUAL_MULTIPROCESSORS};
    if (!settings.gpus) {
        (void)snprintf(gpu->arch, sizeof gpu->arch, "%s", settings.arch);
        return index >= 0 && index < settings.n_devices;
    }
    const char *entry = settings.gpus;
    for (int i = 0; i < index && entry; i++)
        entry = strchr(entry, ',') ? strchr(entry, ',') + 1 : NULL;
    const char *colon = entry && index >= 0 ? strchr(entry, ':') : NULL;
    if (!colon)
        return false;
    (void)snprintf(gpu->arch, sizeof gpu->arch, "%.*s", (int)(colon - entry), entry);
    char *end;
    gpu->multiprocessors = (int)strtol(colon + 1, &end, 10);
    gpu->is_integrated = *end == 'i';
    return true;
}

int mock_current_device(void)
{
    return current;
}

Gpu current_gpu(void)
{
    Gpu gpu;
    find_gpu(current, &gpu);
    return gpu;
}

static int check_index(int index)
{
    Gpu gpu;
    return find_gpu(index, &gpu) ? 0 : INVALID_DEVICE;
}

int hipInit(unsigned flags)
{
    ENTER();
    if (settings.rocm5 && check_index(0))
        return leave(INVALID_DEVICE);
    return leave(flags ? INVALID_VALUE : 0);
}

int hipRuntimeGetVersion(int *version)
{
    ENTER();
    *version = 60300000;
    return leave(0);
}

int hipGetDeviceCount(int *count)
{
    ENTER();
    *count = 0;
    while (!check_index(*count))
        ++*count;
    return leave(*count ? 0 : NO_DEVICE);
}

int hipDeviceGet(int *device, int index)
{
    ENTER();
    *device = index;
    return leave(check_index(index));
}

int hipDeviceGetAttribute(int *value, int attribute, int device)
{
    ENTER();
    Gpu gpu;
    if ((attribute != VH_HIP_MULTIPROCESSORS && attribute != VH_HIP_INTEGRATED) ||
        !find_gpu(device, &gpu))
        return leave(INVALID_VALUE);
    *value = attribute == VH_HIP_INTEGRATED ? gpu.is_integrated : gpu.multiprocessors;
    return leave(0);
}

/* From sysfs's list of devices, it leads to a folder in the current one, which a test can fill. */
int hipDeviceGetPCIBusId(char *address, int size, int index)
{
    ENTER();
    (void)snprintf(address, size, "../../../../proc/self/cwd/%d", index);
    return leave(check_index(index));
}

int hipSetDevice(int index)
{
    ENTER();
    current = index;
    return leave(check_index(index));
}

int hipDeviceGetName(char *name, int size, int device)
{
    ENTER();
    (void)snprintf(name, size, "Mock GPU %d, waves of %d", device, settings.wave);
    return leave(check_index(device));
}

static int describe(char *arch_name, int index)
{
    Gpu gpu;
    if (!find_gpu(index, &gpu))
        return leave(INVALID_DEVICE);
    (void)snprintf(arch_name, 256, "%s:sramecc+:xnack-%s", gpu.arch,
                   settings.matrices ? ":mock-matrices+" : "");
    return leave(0);
}

int hipGetDeviceProperties(char *properties, int index)
{
    ENTER();
    return describe(properties + VH_HIP5_ARCH_NAME_OFFSET, index);
}

int hipGetDevicePropertiesR0600(char *properties, int index)
{
    const int fault = enter("hipGetDeviceProperties");
    return fault ? leave(fault) : describe(properties + VH_HIP6_ARCH_NAME_OFFSET, index);
}
