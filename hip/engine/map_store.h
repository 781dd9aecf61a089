/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A pool of host memory for finished maps, since page faults on new memory cost more than painting
 * a map. A map may outlive its feed, and vmafhip_release_map returns it to the pool.
 */
#ifndef VH_ENGINE_MAP_STORE_H
#define VH_ENGINE_MAP_STORE_H

#include "picture/painter.h"

typedef struct VhMapStore VhMapStore;

struct VmafHipMap {
    VhMapStore *store;
    struct VmafHipMap *next;
    VhCanvas canvas;
    uint8_t *pixels;
};

/* Both give NULL if memory is short. */
VhMapStore *vh_map_store_open(const VhCanvas *canvas);
VmafHipMap *vh_map_store_take(VhMapStore *store);

/* The store is freed once its last map is released. Takes NULL. */
void vh_map_store_close(VhMapStore *store);

#endif
