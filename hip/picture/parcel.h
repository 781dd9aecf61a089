/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A parcel is what crosses the link for one pair: the tiles of its host frames, in the order in
 * which the threads finish them, and an index for each plane.
 */
#ifndef VH_PICTURE_PARCEL_H
#define VH_PICTURE_PARCEL_H

#include <stdatomic.h>

#include "picture/stage.h"
#include "picture/tiles.h"

typedef struct VhParcel {
    uint8_t *memory;
    atomic_uint n_lines; /* that are taken */
} VhParcel;

/* The most bytes that a picture of this layout can add to a parcel. */
size_t vh_parcel_room(const VhLayout *layout);

static inline bool vh_travels_in_parcel(const VhTransfer *transfer)
{
    return transfer->planes && !transfer->frame.on_device && !transfer->is_pinned;
}

/*
 * Adds those of the two frames that travel in it, unscaled, and sets their index_line. Returns
 * whether any sample was beyond its depth, and so was clamped.
 */
bool vh_parcel_add(VhParcel *parcel, VhWorkers *workers, VhCpuLevel level, const VhLayout *layout,
                   VhTransfer transfers[2]);

/* Where a plane of such a frame lies in the parcel. `layout` is that in which it travels. */
VhTiledPlane vh_tiled_plane(const VhTransfer *transfer, const VhLayout *layout, int plane);

/* How many workers to start if they mainly pack. n_threads: as the user gave it, or 0. */
int vh_packing_workers(int n_threads);

/* A strip is built on the stack, which may be a caller's small one. Wide tiles are twice as tall.
 */
enum { VH_MOST_STRIP_TILES = 64, VH_MOST_STRIP_LINES = 64 * 9 };
static inline int vh_strip_tiles(bool wide)
{
    return VH_MOST_STRIP_TILES >> wide;
}

/* Packs a strip: up to that many tiles of one row of them, from tile `across` on. */
typedef bool VhPackStrip(VhParcel *parcel, const VhConversion *source, const VhTiledPlane *plane,
                         int across, int down);
VH_CPU_DECLARE(VhPackStrip, vh_pack_strip);

#endif
