/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The host's memory for finished maps. It is used again, since fresh pages cost more than all the
 * rest of a map. A map may outlive its feed, and vmafhip_release_map brings it back.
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

/* It goes with the last of its maps. Takes NULL. */
void vh_map_store_close(VhMapStore *store);

#endif
