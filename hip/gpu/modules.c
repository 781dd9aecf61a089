/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * NVIDIA's driver compiles PTX on its first use, for seconds, and loads one module at a time. What
 * it calls libraries do compile on several threads at once, so each kernel becomes one of those.
 * Its linker would too, but makes slower code.
 */
#include "gpu/modules.h"

#include <stdlib.h>
#include <string.h>

#include "compute/processor.h"
#include "compute/workers.h"
#include "gpu/cache.h"
#include "gpu/images.h"

enum { MOST_COMPILERS = 16 };

static VhCode *add_code(VhDevice *device, const char *module)
{
    if (device->n_codes == VH_MAX_KERNELS) {
        vh_device_fail(device, -ENOSYS, "cannot load the kernels of %s", module);
        return NULL;
    }
    device->codes[device->n_codes] = (VhCode){.module = module};
    return &device->codes[device->n_codes++];
}

static void add_each_kernel(VhDevice *device, const char *module, const char *ptx)
{
    for (VhPtxKernel kernel = {.end = ptx}; vh_ptx_find_kernel(kernel.end, &kernel);) {
        VhCode *code = add_code(device, module);
        if (!code)
            return;
        VhText alone = {0};
        vh_ptx_add_alone(&alone, ptx, &kernel);
        code->image = alone.data;
        memcpy(code->kernel, kernel.name, sizeof code->kernel);
        if (alone.failed)
            vh_device_fail(device, -ENOMEM, "out of host memory");
    }
}

void vh_want_module(VhDevice *device, const char *name)
{
    if (device->n_wanted < VH_MAX_KERNELS)
        device->wanted[device->n_wanted++] = name;
}

static bool has_module(const VhDevice *device, const char *name)
{
    for (int i = 0; i < device->n_codes; i++)
        if (!strcmp(device->codes[i].module, name))
            return true;
    return false;
}

static void borrow_module(VhDevice *device, const VhGpuCache *cache, const char *name)
{
    for (const VhCode *cached = cache->codes; cached < cache->codes + cache->n_codes; cached++) {
        VhCode *code = strcmp(cached->module, name) ? NULL : add_code(device, name);
        if (code)
            *code = *cached;
    }
}

static void add_module(VhDevice *device, const char *name)
{
    if (device->cache && !has_module(device, name))
        borrow_module(device, device->cache, name);
    if (has_module(device, name))
        return;
    void *image = NULL;
    const int status = device->status ? 0 : vh_kernel_image(name, device->arch, &image);
    if (status == -ENOMEM)
        vh_device_fail(device, -ENOMEM, "out of host memory");
    else if (status)
        vh_device_fail(device, -ENOSYS, "cannot load the kernels of %s", name);
    if (image && device->api.cuda_library_load)
        add_each_kernel(device, name, image);
    VhCode *whole = image && !device->api.cuda_library_load ? add_code(device, name) : NULL;
    if (whole)
        whole->image = image;
    else
        free(image);
}

/* On any thread, so a failure stays in the code's own record. */
static bool note_result(VhCode *code, int result, size_t call)
{
    code->result = result;
    code->failed_call = call;
    return result == VH_GPU_SUCCESS;
}
#define TRY(call, ...) note_result(code, api->call(__VA_ARGS__), offsetof(VhGpuApi, call))

typedef struct Loading {
    VhDevice *device;
    VhCode *codes[VH_MAX_KERNELS];
    int count;
} Loading;

static void load_code(void *context, int index, void *local)
{
    (void)local;
    const Loading *loading = context;
    const VhDevice *device = loading->device;
    const VhGpuApi *api = &device->api;
    VhCode *code = loading->codes[index];
    VhLibrary library;
    VhModule module;
    if (!api->cuda_library_load) {
        code->handle = TRY(module_load, &module, code->image) ? module : NULL;
    } else if (TRY(cuda_context_set, device->context) &&
               TRY(cuda_library_load, &library, code->image, NULL, NULL, 0, NULL, NULL, 0)) {
        code->library = library;
        code->handle = TRY(cuda_library_module, &module, library) ? module : NULL;
    }
}

static void load_codes(Loading *loading)
{
    VhDevice *device = loading->device;
    const int n_threads = VH_MIN(VH_MIN(vh_usable_cores(), MOST_COMPILERS), loading->count);
    VhWorkers *workers = NULL;
    if (device->api.cuda_library_load && n_threads > 1 &&
        vh_workers_create(&workers, n_threads - 1, 0, NULL) == 0)
        vh_workers_for(workers, loading->count, load_code, loading, NULL);
    for (int i = 0; i < loading->count && !device->status; i++) {
        if (!workers)
            load_code(loading, i, NULL);
        vh_device_check(device, loading->codes[i]->result, loading->codes[i]->failed_call);
    }
    vh_workers_destroy(&workers);
}

static void cache_codes(VhGpuCache *cache, const Loading *loading)
{
    if (cache->n_codes + loading->count > VH_MAX_KERNELS)
        return;
    for (int i = 0; i < loading->count; i++) {
        loading->codes[i]->is_cached = true;
        cache->codes[cache->n_codes++] = *loading->codes[i];
    }
}

int vh_load_modules(VhDevice *device)
{
    VhGpuCache *cache = device->cache;
    Loading loading = {.device = device};
    const int first = device->n_codes;
    if (cache)
        vh_lock(&cache->code_lock);
    for (int i = 0; i < device->n_wanted; i++)
        add_module(device, device->wanted[i]);
    device->n_wanted = 0;
    for (int i = first; i < device->n_codes && !device->status; i++)
        if (!device->codes[i].is_cached)
            loading.codes[loading.count++] = &device->codes[i];
    if (loading.count)
        load_codes(&loading);
    if (cache && !device->status)
        cache_codes(cache, &loading);
    if (cache)
        vh_unlock(&cache->code_lock);
    return device->status;
}

static VhModule holder_of(const VhDevice *device, const char *module, const char *kernel)
{
    for (const VhCode *code = device->codes; code < device->codes + device->n_codes; code++)
        if (!strcmp(code->module, module) && (!*code->kernel || !strcmp(code->kernel, kernel)))
            return code->handle;
    return NULL;
}

VhFunction vh_find_kernel(VhDevice *device, const char *module, const char *name)
{
    /* The names are literals, so their addresses will do. */
    for (int i = 0; i < device->n_kernels; i++) {
        if (device->kernels[i].name == name && device->kernels[i].module == module)
            return device->kernels[i].handle;
    }
    VhFunction function = NULL;
    vh_want_module(device, module);
    vh_load_modules(device);
    if (!VH_GPU(device, module_function, &function, holder_of(device, module, name), name) &&
        device->n_kernels < VH_MAX_KERNELS) {
        device->kernels[device->n_kernels].module = module;
        device->kernels[device->n_kernels].name = name;
        device->kernels[device->n_kernels++].handle = function;
    }
    return function;
}

void vh_unload_modules(VhDevice *device)
{
    while (device->n_codes) {
        const VhCode *code = &device->codes[--device->n_codes];
        if (code->is_cached)
            continue;
        if (code->library)
            VH_GPU_ALWAYS(device, cuda_library_unload, code->library);
        else if (code->handle)
            VH_GPU_ALWAYS(device, module_unload, code->handle);
        free(code->image);
    }
    device->n_wanted = device->n_kernels = 0;
}
