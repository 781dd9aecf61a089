/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/stock.h"

#include <stdlib.h>

#include "base/thread.h"
#include "libvmaf/pictures.h"
#include "libvmaf/voice.h"

struct VhStock {
    VmafHipFormat format;
    bool on_device;
    VhPlace place;

    VhLock lock;
    VhCondition came_back;
    unsigned limit, n_out;
    bool closed;
    VmafRef *idle;
};

VhStock *vh_stock_create(const VmafHipFormat *format, unsigned limit, const VhPlace *device)
{
    VhStock *stock = calloc(1, sizeof *stock);
    if (!stock)
        return NULL;
    stock->format = *format;
    stock->limit = limit;
    stock->on_device = device != NULL;
    if (device)
        stock->place = *device;
    vh_lock_init(&stock->lock);
    vh_cond_init(&stock->came_back);
    return stock;
}

/* The program may destroy its CUDA context right after vmaf_close, so idle buffers go at once. */
static void unlock_and_tidy(VhStock *stock)
{
    const bool is_over = stock->closed && !stock->n_out;
    VmafRef *surplus = stock->closed ? stock->idle : NULL;
    if (surplus)
        stock->idle = NULL;
    vh_unlock(&stock->lock);
    vh_buffers_destroy(surplus);
    if (!is_over)
        return;
    vh_cond_destroy(&stock->came_back);
    vh_lock_destroy(&stock->lock);
    free(stock);
}

void vh_stock_close(VhStock *stock)
{
    if (!stock)
        return;
    vh_lock(&stock->lock);
    stock->closed = true;
    unlock_and_tidy(stock);
}

/* `kept` is a buffer to hand out again, or NULL. */
static void count_back(VhStock *stock, VmafRef *kept)
{
    vh_lock(&stock->lock);
    if (kept) {
        kept->next = stock->idle;
        stock->idle = kept;
    }
    stock->n_out--;
    vh_cond_signal(&stock->came_back);
    unlock_and_tidy(stock);
}

static int new_buffer(const VhStock *stock, VmafRef **buffer)
{
    const size_t size = vh_picture_size(&stock->format);
    if (stock->on_device)
        return vh_buffer_create(buffer, VH_MEMORY_DEVICE, &stock->place, size,
                                &vh_process_messages);
    *buffer = vh_spares_take(size);
    return *buffer ? 0 : vh_out_of_memory(&vh_process_messages);
}

int vh_stock_fetch(VhStock *stock, VmafPicture *picture)
{
    vh_lock(&stock->lock);
    while (stock->n_out == stock->limit)
        vh_cond_wait(&stock->came_back, &stock->lock);
    stock->n_out++;
    VmafRef *buffer = stock->idle;
    if (buffer)
        stock->idle = buffer->next;
    vh_unlock(&stock->lock);

    const int status = buffer ? 0 : new_buffer(stock, &buffer);
    if (status < 0) {
        count_back(stock, NULL);
        return status;
    }
    buffer->stock = stock;
    vh_picture_wrap(picture, &stock->format, buffer);
    return 0;
}

void vh_stock_write_off(VmafRef *buffer)
{
    if (!buffer->stock || buffer->kind == VH_MEMORY_DEVICE)
        return;
    count_back(buffer->stock, NULL);
    buffer->stock = NULL;
}

void vh_stock_take_back(VmafRef *buffer)
{
    count_back(buffer->stock, buffer);
}
