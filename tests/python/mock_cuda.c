/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A libcuda over the mock runtime, with two GPUs that each have only a primary context. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/gpu_api.h"
#include "gpu/images.h"

enum { N_GPUS = 2, INVALID_VALUE = 1, INVALID_CONTEXT = 201 };

/* NOLINTBEGIN(misc-use-internal-linkage): the library and the tests look these up by name. */
#define DECLARE(name, hip, cuda, parameters) int hip parameters;
VH_GPU_CALLS(DECLARE)
int hipSetDevice(int index);

/* A context is the address of its count. */
atomic_int mock_retained[N_GPUS];
static _Thread_local atomic_int *current;
static void *images[64];

int cuGetErrorString(int status, const char **text)
{
    *text = status == INVALID_CONTEXT ? "invalid context" : "mock error";
    return 0;
}

int cuDevicePrimaryCtxRetain(VhContext *context, int device)
{
    *context = (VhContext)&mock_retained[device];
    mock_retained[device]++;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    if (--mock_retained[device] < 0)
        abort();
    return 0;
}

int cuCtxGetCurrent(VhContext *context)
{
    *context = (VhContext)current;
    return 0;
}

int cuCtxSetCurrent(VhContext context)
{
    current = (atomic_int *)context;
    if (!current)
        return 0;
    return *current > 0 ? hipSetDevice((int)(current - mock_retained)) : INVALID_CONTEXT;
}

int cuCtxGetDevice(int *device)
{
    *device = current ? (int)(current - mock_retained) : -1;
    return current ? 0 : INVALID_CONTEXT;
}

static int get_attribute(int *value, int attribute, int device)
{
    *value = attribute == VH_CUDA_CAPABILITY_MAJOR   ? 7
             : attribute == VH_CUDA_CAPABILITY_MINOR ? 5
                                                     : attribute == VH_CUDA_MULTIPROCESSORS;
    return device < N_GPUS ? 0 : INVALID_VALUE;
}

/* The mock runtime knows a module by its AMD code, which it goes on reading. */
static int load_module(VhModule *module, const void *ptx)
{
#define IMAGE(module, arch, path) {#module, #arch},
    static const char *const all[][2] = {
#include "image_list.h"
    };
    for (size_t i = 0, n = 0; i < sizeof all / sizeof *all; i++) {
        void *image;
        if (strcmp(all[i][1], "sm_75") != 0 || vh_kernel_image(all[i][0], "sm_75", &image))
            continue;
        const bool is_it = !strcmp(image, ptx);
        free(image);
        if (is_it && (images[n] || !vh_kernel_image(all[i][0], MOCK_DEFAULT_ARCH, &images[n])))
            return hipModuleLoadData(module, images[n]);
        n++;
    }
    return INVALID_VALUE;
}

#define FORWARD(name, hip, cuda, parameters)                                                       \
    __attribute__((used)) static void *find_##name(void)                                           \
    {                                                                                              \
        return !strcmp(#name, "module_load")        ? (void *)load_module                          \
               : !strcmp(#name, "device_attribute") ? (void *)get_attribute                        \
                                                    : (void *)(hip);                               \
    }                                                                                              \
    int cuda parameters __attribute__((ifunc("find_" #name)));
VH_GPU_CALLS(FORWARD)
/* NOLINTEND(misc-use-internal-linkage) */
