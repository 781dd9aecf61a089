/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/packed_frames.h"

#include "compute/processor.h"

/* Small enough to share out evenly, large enough that most of it is prefetched. */
enum { BAND_BYTES = 128 << 10, MAX_PLANES = 6 };
/* With more, memory bandwidth is the limit. */
enum { MOST_USEFUL_WORKERS = 15 };

typedef struct Packing {
    VhPackedFrames *packed;
    VhPackStrip *pack_strip;
    VhConversion sources[MAX_PLANES];
    VhTiledPlane planes[MAX_PLANES];
    int first_band[MAX_PLANES + 1];
    atomic_bool clamped;
} Packing;

static int tiles_across(const VhLayout *layout, int plane)
{
    return VH_DIV_UP(layout->columns[plane] << (layout->geometry.depth > 8), VH_LINE);
}

static int tiles_down(const VhLayout *layout, int plane)
{
    return VH_DIV_UP(layout->rows[plane], vh_tile_rows(layout->geometry.depth > 8));
}

/* Of the indexes of those of `planes` that come before plane `end`. */
static uint32_t index_lines(const VhLayout *layout, unsigned planes, int end)
{
    uint32_t n_lines = 0;
    for (int p = 0; p < end; p++)
        if (planes >> p & 1)
            n_lines += VH_DIV_UP(tiles_across(layout, p), VH_LINE_ENTRIES) * tiles_down(layout, p);
    return n_lines;
}

size_t vh_max_packed_size(const VhLayout *layout)
{
    size_t n_lines = 1 + index_lines(layout, ~0U, 3);
    for (int p = 0; p < 3; p++)
        n_lines += (size_t)tiles_across(layout, p) * tiles_down(layout, p) *
                   vh_tile_rows(layout->geometry.depth > 8);
    return n_lines * VH_LINE;
}

VhTiledPlane vh_tiled_plane(const VhTransfer *transfer, const VhLayout *layout, int plane)
{
    if (!(transfer->planes >> plane & 1))
        return (VhTiledPlane){0};
    return (VhTiledPlane){
        .to = (uint8_t *)transfer->to + layout->offset[plane],
        .pitch = (int)layout->pitch[plane],
        .rows = layout->rows[plane],
        .tiles_across = tiles_across(layout, plane),
        .index_line = transfer->index_line + index_lines(layout, transfer->planes, plane),
    };
}

/* In rows of tiles. */
static int band_height(const VhConversion *source)
{
    return (int)VH_DIV_UP(BAND_BYTES, source->to_pitch * vh_tile_rows(source->to_wide));
}

static void pack_band(void *context, int band, void *local)
{
    (void)local;
    Packing *packing = context;
    int p = 0;
    while (band >= packing->first_band[p + 1])
        p++;
    const VhConversion *source = &packing->sources[p];
    const VhTiledPlane *plane = &packing->planes[p];
    const int first = (band - packing->first_band[p]) * band_height(source);
    const int end =
        VH_MIN(first + band_height(source), VH_DIV_UP(plane->rows, vh_tile_rows(source->to_wide)));
    for (int down = first; down < end; down++)
        for (int across = 0; across < plane->tiles_across;
             across += vh_strip_tiles(source->to_wide))
            if (packing->pack_strip(packing->packed, source, plane, across, down))
                atomic_store(&packing->clamped, true);
}

bool vh_pack_frames(VhPackedFrames *packed, VhWorkers *workers, VhCpuLevel level,
                    const VhLayout *layout, VhTransfer transfers[2])
{
    static VhPackStrip *const packers[] = VH_CPU_VARIANTS(vh_pack_strip);
    Packing packing = {.packed = packed, .pack_strip = packers[level]};
    int n = 0;
    for (VhTransfer *transfer = transfers; transfer < transfers + 2; transfer++) {
        if (!vh_needs_packing(transfer))
            continue;
        const VhLayout *own = vh_upload_layout(transfer, layout);
        transfer->index_line =
            atomic_fetch_add(&packed->n_lines, index_lines(own, transfer->planes, 3));
        for (int p = 0; p < 3; p++) {
            if (!(transfer->planes >> p & 1))
                continue;
            packing.sources[n] = vh_conversion(transfer, own, p);
            packing.planes[n] = vh_tiled_plane(transfer, own, p);
            packing.first_band[n + 1] =
                packing.first_band[n] +
                VH_DIV_UP(tiles_down(own, p), band_height(&packing.sources[n]));
            n++;
        }
    }
    vh_workers_for(workers, packing.first_band[n], pack_band, &packing, NULL);
    return atomic_load(&packing.clamped);
}

int vh_packing_workers(int n_threads)
{
    /* The caller packs too. Cores are left for the device's thread and for the caller's others. */
    return vh_clamp(n_threads > 0 ? n_threads - 1 : vh_usable_cores() - 3, 1, MOST_USEFUL_WORKERS);
}
