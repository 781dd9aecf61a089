/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/cache.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct VhBlock {
    struct VhBlock *next;
    void *memory;
    size_t size;
    bool is_pinned, is_idle;
} VhBlock;

static VhLock lock = VH_LOCK_INIT;
static atomic_bool is_enabled;
static VhGpuCache *caches;

void vh_enable_gpu_caches(void)
{
    is_enabled = true;
}

bool vh_gpu_caches_are_enabled(void)
{
    return is_enabled;
}

static VhGpuCache *add_cache(VhDevice *device)
{
    VhGpuCache *cache = malloc(sizeof *cache);
    if (!cache)
        return NULL;
    *cache = (VhGpuCache){caches,          device->api.is_hip, device->handle,
                          device->context, VH_LOCK_INIT,       .memory_lock = VH_LOCK_INIT};
    if (device->owns_context)
        VH_GPU(device, cuda_context_retain, &cache->context, device->handle);
    return caches = cache;
}

void vh_cache_attach(VhDevice *device)
{
    if (device->status)
        return;
    vh_lock(&lock);
    VhGpuCache *cache = caches;
    while (cache && (cache->is_hip != device->api.is_hip || cache->handle != device->handle ||
                     cache->context != device->context))
        cache = cache->next;
    device->cache = cache || !is_enabled ? cache : add_cache(device);
    vh_unlock(&lock);
}

static VhBlock *unlink_block(VhBlock **link)
{
    VhBlock *block = *link;
    *link = block->next;
    block->next = NULL;
    return block;
}

/* So the cache never holds more than was in use at one time. Returns the bytes. */
static size_t free_idle(VhDevice *device, bool is_pinned, size_t wanted)
{
    VhGpuCache *cache = device->cache;
    VhBlock *freed = NULL, **end = &freed;
    size_t total = 0;
    vh_lock(&cache->memory_lock);
    for (VhBlock **link = &cache->blocks; *link && total < wanted;) {
        if ((*link)->is_idle && (*link)->is_pinned == is_pinned) {
            *end = unlink_block(link);
            total += (*end)->size;
            end = &(*end)->next;
        } else {
            link = &(*link)->next;
        }
    }
    vh_unlock(&cache->memory_lock);
    while (freed) {
        VhBlock *block = unlink_block(&freed);
        if (is_pinned)
            VH_GPU_ALWAYS(device, pinned_free, block->memory);
        else
            VH_GPU_ALWAYS(device, device_free, block->memory);
        free(block);
    }
    return total;
}

void *vh_cache_take(VhDevice *device, bool is_pinned, size_t size)
{
    enum { TOO_SMALL_TO_MATTER = 1 << 20 };
    VhGpuCache *cache = device->cache;
    if (!cache)
        return NULL;
    VhBlock *best = NULL;
    vh_lock(&cache->memory_lock);
    for (VhBlock *block = cache->blocks; block; block = block->next)
        if (block->is_idle && block->is_pinned == is_pinned && block->size >= size &&
            block->size <= size + size / 2 && (!best || block->size < best->size))
            best = block;
    if (best)
        best->is_idle = false;
    vh_unlock(&cache->memory_lock);
    if (!best && size > TOO_SMALL_TO_MATTER)
        free_idle(device, is_pinned, size);
    return best ? best->memory : NULL;
}

bool vh_cache_flush(VhDevice *device)
{
    return device->cache && free_idle(device, false, SIZE_MAX) + free_idle(device, true, SIZE_MAX);
}

void vh_cache_add(VhDevice *device, bool is_pinned, size_t size, void *memory)
{
    VhGpuCache *cache = device->cache;
    VhBlock *block = cache ? malloc(sizeof *block) : NULL;
    if (!block)
        return;
    vh_lock(&cache->memory_lock);
    *block = (VhBlock){cache->blocks, memory, size, is_pinned, .is_idle = false};
    cache->blocks = block;
    vh_unlock(&cache->memory_lock);
}

/* After a failure, queued work may still use the memory. */
bool vh_cache_give_back(VhDevice *device, void *memory)
{
    VhGpuCache *cache = device->cache;
    if (!cache)
        return false;
    vh_lock(&cache->memory_lock);
    VhBlock **link = &cache->blocks;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    VhBlock *block = *link ? unlink_block(link) : NULL;
    const bool is_kept = block && !device->status;
    while (*link)
        link = &(*link)->next;
    if (is_kept) {
        block->is_idle = true;
        *link = block;
    }
    vh_unlock(&cache->memory_lock);
    if (!is_kept)
        free(block);
    return is_kept;
}
