/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/map_store.h"

#include "base/memory.h"
#include "base/thread.h"

struct VhMapStore {
    VhCanvas canvas;
    VhLock lock; /* guards the rest */
    VmafHipMap *idle;
    int n_borrowed;
    bool closed;
};

VhMapStore *vh_map_store_open(const VhCanvas *canvas)
{
    VhMapStore *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->canvas = *canvas;
    vh_lock_init(&store->lock);
    return store;
}

/* Vector code may read a little beyond the last row. */
static VmafHipMap *allocate_map(VhMapStore *store)
{
    const size_t head = VH_ALIGN_UP(sizeof(VmafHipMap), VH_ROW_ALIGN);
    VmafHipMap *map = vh_alloc_aligned(head + store->canvas.size + VH_ROW_ALIGN);
    if (map)
        *map = (VmafHipMap){store, NULL, store->canvas, (uint8_t *)map + head};
    return map;
}

VmafHipMap *vh_map_store_take(VhMapStore *store)
{
    vh_lock(&store->lock);
    VmafHipMap *map = store->idle ? store->idle : allocate_map(store);
    if (map) {
        store->idle = map->next;
        store->n_borrowed++;
    }
    vh_unlock(&store->lock);
    return map;
}

static void unlock_and_tidy(VhMapStore *store)
{
    while (store->closed && store->idle) {
        VmafHipMap *next = store->idle->next;
        free(store->idle);
        store->idle = next;
    }
    const bool is_last = store->closed && !store->n_borrowed;
    vh_unlock(&store->lock);
    if (!is_last)
        return;
    vh_lock_destroy(&store->lock);
    free(store);
}

void vmafhip_release_map(VmafHipMap *map)
{
    if (!map)
        return;
    VhMapStore *store = map->store;
    vh_lock(&store->lock);
    map->next = store->idle;
    store->idle = map;
    store->n_borrowed--;
    unlock_and_tidy(store);
}

void vh_map_store_close(VhMapStore *store)
{
    if (!store)
        return;
    vh_lock(&store->lock);
    store->closed = true;
    unlock_and_tidy(store);
}
