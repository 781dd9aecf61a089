/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/buffer_pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/thread.h"

/* Enough for the pairs that an engine has in flight. */
enum { MOST_IDLE = 16 };
#define PINNED_BUDGET ((size_t)512 << 20)

static atomic_size_t pinned_size;

static VhLock lock = VH_LOCK_INIT;
static VmafRef *idle; /* the latest first */
static VhPinRequest *requests;
static int n_contexts;

int vh_buffer_create(VmafRef **created, VhMemoryKind kind, const VhPlace *place, size_t size,
                     const VmafHipMessages *messages)
{
    *created = NULL;
    VmafRef *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return vh_out_of_memory(messages);
    int status = 0;
    if (kind != VH_MEMORY_PLAIN) {
        buffer->place = *place;
        status = vh_persistent_alloc(&buffer->memory, place, kind, size, messages);
    } else {
        buffer->memory = vh_alloc_aligned(size);
        if (buffer->memory)
            memset(buffer->memory, 0, size);
        else
            status = vh_out_of_memory(messages);
    }
    if (status < 0) {
        free(buffer);
        return status;
    }
    buffer->kind = kind;
    buffer->size = size;
    buffer->is_blank = true;
    pinned_size += kind == VH_MEMORY_PINNED ? size : 0;
    *created = buffer;
    return 0;
}

void vh_buffers_destroy(VmafRef *first)
{
    for (VmafRef *next; first; first = next) {
        next = first->next;
        if (first->kind == VH_MEMORY_PLAIN)
            free(first->memory);
        else
            vh_persistent_free(first->memory, &first->place, first->kind);
        pinned_size -= first->kind == VH_MEMORY_PINNED ? first->size : 0;
        free(first);
    }
}

/* The next three hold the lock. */

static VhPinRequest *request_for(size_t size)
{
    VhPinRequest *request = requests;
    while (request && request->size != size)
        request = request->next;
    return request;
}

static bool is_wanted(const VmafRef *buffer)
{
    if (buffer->kind == VH_MEMORY_PLAIN)
        return n_contexts > 0;
    const VhPinRequest *request = request_for(buffer->size);
    return request && vh_same_place(&request->place, &buffer->place);
}

/* Freeing can take long, so it waits until the lock is released. */
static void unlock_and_trim(void)
{
    VmafRef *surplus = NULL;
    int n_kept = 0;
    for (VmafRef **link = &idle; *link;) {
        VmafRef *buffer = *link;
        if (is_wanted(buffer) && n_kept++ < MOST_IDLE) {
            link = &buffer->next;
            continue;
        }
        *link = buffer->next;
        buffer->next = surplus;
        surplus = buffer;
    }
    vh_unlock(&lock);
    vh_buffers_destroy(surplus);
}

static VmafRef *take_idle(VhMemoryKind kind, size_t size)
{
    vh_lock(&lock);
    VmafRef **link = &idle;
    while (*link && ((*link)->kind != kind || (*link)->size != size))
        link = &(*link)->next;
    VmafRef *buffer = *link;
    if (buffer) {
        *link = buffer->next;
        buffer->next = NULL;
    }
    vh_unlock(&lock);
    if (buffer && !buffer->is_blank)
        memset(buffer->memory, 0, size);
    return buffer;
}

static VmafRef *pin_new_buffer(size_t size)
{
    vh_lock(&lock);
    VhPinRequest *request = request_for(size);
    const bool may_pin = request && !request->failed && pinned_size + size <= PINNED_BUDGET;
    const VhPlace place = may_pin ? request->place : (VhPlace){0};
    vh_unlock(&lock);
    VmafRef *buffer = NULL;
    if (may_pin && vh_buffer_create(&buffer, VH_MEMORY_PINNED, &place, size, NULL) < 0) {
        vh_lock(&lock);
        request = request_for(size);
        if (request)
            request->failed = true;
        vh_unlock(&lock);
    }
    return buffer;
}

VmafRef *vh_buffer_pool_take(size_t size)
{
    VmafRef *buffer = take_idle(VH_MEMORY_PINNED, size);
    if (!buffer)
        buffer = pin_new_buffer(size);
    if (!buffer)
        buffer = take_idle(VH_MEMORY_PLAIN, size);
    if (!buffer)
        vh_buffer_create(&buffer, VH_MEMORY_PLAIN, NULL, size, NULL);
    return buffer;
}

static void add_idle(VmafRef *buffer)
{
    vh_lock(&lock);
    buffer->next = idle;
    idle = buffer;
    unlock_and_trim();
}

/* Bypasses the cache: lines that another core holds would slow down the program's copy. */
static void blank_and_add(void *context, void *local)
{
    typedef uint64_t Piece __attribute__((vector_size(16)));
    (void)local;
    VmafRef *buffer = context;
    for (size_t i = 0; i < buffer->size / sizeof(Piece); i++)
        __builtin_nontemporal_store((Piece){0}, (Piece *)buffer->memory + i);
    atomic_thread_fence(memory_order_seq_cst);
    buffer->is_blank = true;
    add_idle(buffer);
}

void vh_buffer_pool_put(VmafRef *buffer, VhWorkers *workers)
{
    buffer->blanking = (VhPostedTask){.run = blank_and_add, .context = buffer};
    if (workers)
        vh_workers_post(workers, &buffer->blanking);
    else
        add_idle(buffer);
}

void vh_buffer_pool_open(void)
{
    vh_lock(&lock);
    n_contexts++;
    vh_unlock(&lock);
}

void vh_buffer_pool_close(void)
{
    vh_lock(&lock);
    n_contexts--;
    unlock_and_trim();
}

static VhPinRequest **link_to(const VhPinRequest *request)
{
    VhPinRequest **link = &requests;
    while (*link != request)
        link = &(*link)->next;
    return link;
}

void vh_add_pin_request(VhPinRequest *request)
{
    vh_lock(&lock);
    request->next = NULL;
    *link_to(NULL) = request;
    vh_unlock(&lock);
}

void vh_remove_pin_request(const VhPinRequest *request)
{
    vh_lock(&lock);
    *link_to(request) = request->next;
    unlock_and_trim();
}
