/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/picture_pool.h"

#include <stdlib.h>

#include "base/thread.h"
#include "libvmaf/messages.h"
#include "libvmaf/pictures.h"

struct VhPicturePool {
    VmafHipFormat format;
    bool on_device;
    VhPlace place;

    VhLock lock;
    VhCondition came_back;
    unsigned limit, n_out;
    bool closed;
    VmafRef *idle;
};

VhPicturePool *vh_picture_pool_create(const VmafHipFormat *format, unsigned limit,
                                      const VhPlace *device)
{
    VhPicturePool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    pool->format = *format;
    pool->limit = limit;
    pool->on_device = device != NULL;
    if (device)
        pool->place = *device;
    vh_lock_init(&pool->lock);
    vh_cond_init(&pool->came_back);
    return pool;
}

/* The program may destroy its CUDA context right after vmaf_close, so idle buffers go at once. */
static void unlock_and_tidy(VhPicturePool *pool)
{
    const bool is_over = pool->closed && !pool->n_out;
    VmafRef *surplus = pool->closed ? pool->idle : NULL;
    if (surplus)
        pool->idle = NULL;
    vh_unlock(&pool->lock);
    vh_buffers_destroy(surplus);
    if (!is_over)
        return;
    vh_cond_destroy(&pool->came_back);
    vh_lock_destroy(&pool->lock);
    free(pool);
}

void vh_picture_pool_close(VhPicturePool *pool)
{
    if (!pool)
        return;
    vh_lock(&pool->lock);
    pool->closed = true;
    unlock_and_tidy(pool);
}

/* `kept` is a buffer to hand out again, or NULL. */
static void count_back(VhPicturePool *pool, VmafRef *kept)
{
    vh_lock(&pool->lock);
    if (kept) {
        kept->next = pool->idle;
        pool->idle = kept;
    }
    pool->n_out--;
    vh_cond_signal(&pool->came_back);
    unlock_and_tidy(pool);
}

static int new_buffer(const VhPicturePool *pool, VmafRef **buffer)
{
    const size_t size = vh_picture_size(&pool->format);
    if (pool->on_device)
        return vh_buffer_create(buffer, VH_MEMORY_DEVICE, &pool->place, size, &vh_process_messages);
    *buffer = vh_buffer_pool_take(size);
    return *buffer ? 0 : vh_out_of_memory(&vh_process_messages);
}

int vh_picture_pool_fetch(VhPicturePool *pool, VmafPicture *picture)
{
    vh_lock(&pool->lock);
    while (pool->n_out == pool->limit)
        vh_cond_wait(&pool->came_back, &pool->lock);
    pool->n_out++;
    VmafRef *buffer = pool->idle;
    if (buffer)
        pool->idle = buffer->next;
    vh_unlock(&pool->lock);

    const int status = buffer ? 0 : new_buffer(pool, &buffer);
    if (status < 0) {
        count_back(pool, NULL);
        return status;
    }
    buffer->pool = pool;
    vh_picture_of_buffer(picture, &pool->format, buffer);
    return 0;
}

void vh_picture_pool_detach(VmafRef *buffer)
{
    if (!buffer->pool || buffer->kind == VH_MEMORY_DEVICE)
        return;
    count_back(buffer->pool, NULL);
    buffer->pool = NULL;
}

void vh_picture_pool_put(VmafRef *buffer)
{
    count_back(buffer->pool, buffer);
}
