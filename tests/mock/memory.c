/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mock runtime's memory, which starts and ends as garbage. */
#include <stdlib.h>
#include <string.h>

#include "mock/state.h"

typedef struct Allocation {
    char *start;
    size_t size;
    MemoryKind kind;
    struct Allocation *next;
} Allocation;

static Allocation *allocations;

static size_t *bytes_in_use(MemoryKind kind)
{
    return kind == DEVICE ? &counts.device_bytes : &counts.pinned_bytes;
}

static void poison(char *start, size_t size)
{
    static uint64_t noise = 1;
    for (size_t at = 0; at < size; at += sizeof noise) {
        noise = noise * 6364136223846793005U + 1442695040888963407U;
        memcpy(start + at, &noise, size - at < sizeof noise ? size - at : sizeof noise);
    }
}

static int allocate(void **memory, size_t size, MemoryKind kind)
{
    if (!size)
        return INVALID_VALUE;
    if (kind == DEVICE && settings.memory_limit &&
        counts.device_bytes + size > settings.memory_limit)
        return OUT_OF_MEMORY;
    if (posix_memalign(memory, 256, size))
        return OUT_OF_MEMORY;
    poison(*memory, size);
    Allocation *allocation = new_object(sizeof *allocation);
    *allocation = (Allocation){*memory, size, kind, allocations};
    allocations = allocation;
    *bytes_in_use(kind) += size;
    return 0;
}

/* A release that is made to fail still releases, so that the counts show only real leaks. */
static int release(void *memory, MemoryKind kind, const char *call)
{
    const int fault = enter(call);
    Allocation **link = &allocations;
    while (*link && (*link)->start != memory)
        link = &(*link)->next;
    Allocation *allocation = *link;
    if (!allocation || allocation->kind != kind)
        mock_misuse("%s of memory that is not its own", call);
    if (queued_work_uses(memory, allocation->size))
        mock_misuse("%s of memory that queued work uses", call);
    *link = allocation->next;
    *bytes_in_use(kind) -= allocation->size;
    /* A kernel that is still queued then reads garbage, and ASan says where. */
    poison(memory, allocation->size);
    __asm__ volatile("" : : "r"(memory) : "memory");
    free(memory);
    drop_object(allocation);
    return leave(fault);
}

MemoryKind memory_kind(const void *start, size_t size)
{
    for (const Allocation *allocation = allocations; allocation; allocation = allocation->next) {
        const size_t offset = (uintptr_t)start - (uintptr_t)allocation->start;
        if (offset >= allocation->size)
            continue;
        if (size > allocation->size - offset)
            mock_misuse("a copy runs past the end of its memory");
        return allocation->kind;
    }
    return PAGEABLE;
}

int hipMemGetInfo(size_t *free_bytes, size_t *total)
{
    ENTER();
    *total = settings.memory_limit ? settings.memory_limit : (size_t)8 << 30;
    *free_bytes = *total - counts.device_bytes;
    return leave(0);
}

int hipMalloc(void **memory, size_t size)
{
    ENTER();
    return leave(allocate(memory, size, DEVICE));
}

int hipHostMalloc(void **memory, size_t size, unsigned flags)
{
    ENTER();
    return leave(flags ? INVALID_VALUE : allocate(memory, size, PINNED));
}

int hipFree(void *memory)
{
    return release(memory, DEVICE, __func__);
}

int hipHostFree(void *memory)
{
    return release(memory, PINNED, __func__);
}
