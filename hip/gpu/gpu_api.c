/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/gpu_api.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dynamic_library.h"
#include "compute/portable.h"

typedef struct Symbol {
    size_t offset;
    const char *hip, *cuda;
    bool optional;
} Symbol;

#define SHARED(name, hip, cuda, parameters) {offsetof(VhGpuApi, name), #hip, #cuda, false},
#define HIP_ONLY(name, hip, parameters) {offsetof(VhGpuApi, name), #hip, NULL, false},
#define CUDA_ONLY(name, cuda, parameters) {offsetof(VhGpuApi, name), NULL, #cuda, false},
#define LATER(name, cuda, parameters) {offsetof(VhGpuApi, name), NULL, #cuda, true},
static const Symbol symbols[] = {
    {offsetof(VhGpuApi, hip_error_text), "hipGetErrorString", NULL, false},
    {offsetof(VhGpuApi, hip_properties), "hipGetDeviceProperties", NULL, false},
    VH_GPU_CALLS(SHARED) VH_HIP_CALLS(HIP_ONLY) VH_CUDA_CALLS(CUDA_ONLY)
        VH_LATER_CUDA_CALLS(LATER)};

static const char *symbol_name(const VhGpuApi *api, const Symbol *symbol)
{
    return api->is_hip ? symbol->hip : symbol->cuda;
}

static bool bind(VhGpuApi *api, size_t offset, void *library, const char *name)
{
    void *address = vh_library_symbol(library, name);
    if (address)
        memcpy((char *)api + offset, (const void *)&address, sizeof address);
    return address != NULL;
}

/*
 * HIP's graphs can give wrong sums with no error: ROCm 5.2 runs a module's kernel instead of
 * capturing it, and 7.0 can replay a fill with another value.
 */
static bool hip_graphs_wanted(void)
{
    const char *setting = getenv("VMAF_HIP_GRAPHS");
    return setting && !strcmp(setting, "1");
}

int vh_gpu_api_bind(VhGpuApi *api, VmafHipBackend backend, void *library, char *why,
                    size_t why_size)
{
    *api = (VhGpuApi){.is_hip = backend == VMAFHIP_BACKEND_HIP};
    api->use_graphs = !api->is_hip || hip_graphs_wanted();
    for (size_t i = 0; i < VH_COUNT(symbols); i++) {
        const char *name = symbol_name(api, &symbols[i]);
        if (name && !bind(api, symbols[i].offset, library, name) && !symbols[i].optional) {
            (void)snprintf(why, why_size, "the runtime is too old: it lacks %s", name);
            return -ENOSYS;
        }
    }
    const bool rearranged =
        bind(api, offsetof(VhGpuApi, hip_properties), library, "hipGetDevicePropertiesR0600");
    api->hip_arch_name_offset = rearranged ? VH_HIP6_ARCH_NAME_OFFSET : VH_HIP5_ARCH_NAME_OFFSET;
    return 0;
}

const char *vh_gpu_error_text(const VhGpuApi *api, int status)
{
    const char *text = NULL;
    if (api->is_hip)
        text = api->hip_error_text(status);
    else
        api->cuda_error_text(status, &text);
    return text ? text : "unknown error";
}

const char *vh_gpu_call_name(const VhGpuApi *api, size_t offset)
{
    const Symbol *symbol = symbols;
    while (symbol->offset != offset)
        symbol++;
    return symbol_name(api, symbol);
}
