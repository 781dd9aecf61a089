/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A pair's host frames, packed to cross PCIe in one copy: their tiles (see tiles.h), in the order
 * in which the threads finish them, and an index for each plane.
 */
#ifndef VH_PICTURE_PACKED_FRAMES_H
#define VH_PICTURE_PACKED_FRAMES_H

#include <stdatomic.h>

#include "picture/stage.h"
#include "picture/tiles.h"

typedef struct VhPackedFrames {
    uint8_t *memory;
    atomic_uint n_lines;  /* used so far */
    atomic_uint checksum; /* the sum of their 32-bit words */
} VhPackedFrames;

static inline void vh_packed_clear(VhPackedFrames *packed)
{
    atomic_store(&packed->n_lines, 0);
    atomic_store(&packed->checksum, 0);
}

/* The most bytes that a picture of this layout can take when packed, with a line to spare. */
size_t vh_max_packed_size(const VhLayout *layout);

static inline bool vh_needs_packing(const VhTransfer *transfer)
{
    return transfer->planes && !transfer->frame.on_device && !transfer->is_pinned;
}

/*
 * Packs those of the two frames that need it, unscaled, and sets their index_line. Returns whether
 * any sample was beyond its depth, and so was clamped.
 */
bool vh_pack_frames(VhPackedFrames *packed, VhWorkers *workers, VhCpuLevel level,
                    const VhLayout *layout, VhTransfer transfers[2]);

/* Where a plane of a packed frame lies. `layout` is its vh_upload_layout. */
VhTiledPlane vh_tiled_plane(const VhTransfer *transfer, const VhLayout *layout, int plane);

/* How many workers to start if they mainly pack. n_threads: as the user gave it, or 0. */
int vh_packing_workers(int n_threads);

/*
 * Small, because a strip is built on the stack, possibly a caller's. Tiles of 16-bit samples are
 * twice as tall, so half as many fit.
 */
enum { VH_MOST_STRIP_TILES = 64, VH_MOST_STRIP_LINES = 64 * 9 };
static inline int vh_strip_tiles(bool wide)
{
    return VH_MOST_STRIP_TILES >> wide;
}

/* Packs a strip: up to that many tiles of one row of them, from tile `across` on. */
typedef bool VhPackStrip(VhPackedFrames *packed, const VhConversion *source,
                         const VhTiledPlane *plane, int across, int down);
VH_CPU_DECLARE(VhPackStrip, vh_pack_strip);

#endif
