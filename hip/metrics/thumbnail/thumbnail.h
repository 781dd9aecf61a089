/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thumbnail's cell is the mean of a small box in the middle of its part of the picture. A small
 * box evens out coding noise, yet still sees a movement of a pixel or two.
 */
#ifndef VH_METRICS_THUMBNAIL_H
#define VH_METRICS_THUMBNAIL_H

#include "compute/portable.h"
#include "include/vmafhip.h"

enum {
    THUMBNAIL_CELLS = VMAFHIP_THUMBNAIL_WIDTH * VMAFHIP_THUMBNAIL_HEIGHT,
    THUMBNAIL_BOX = 8,
    THUMBNAIL_DEPTH = 12,
};

/* The record of the metric. */
typedef struct VhThumbnails {
    VmafHipThumbnail distorted, reference;
} VhThumbnails;

/* Luma as a caller may pass it: at any address, with any pitch. */
typedef struct ThumbnailSource {
    const uint8_t *data;
    ptrdiff_t pitch;
    int width, height, depth, shift;
} ThumbnailSource;

typedef struct ThumbnailArgs {
    ThumbnailSource distorted, reference;
    VhThumbnails *thumbnails;
} ThumbnailArgs;

/* On the host, from a caller's frame. */
void vh_thumbnail_of_frame(const VmafHipFormat *format, const VmafHipFrame *frame, uint16_t *cells);

VH_INLINE int thumbnail_box_start(int cell, int n_cells, int size, int box)
{
    return vh_clamp((2 * cell + 1) * size / (2 * n_cells) - box / 2, 0, size - box);
}

VH_INLINE uint32_t thumbnail_box_sum(const uint8_t *corner, ptrdiff_t pitch, int columns, int rows,
                                     bool wide)
{
    uint32_t sum = 0;
    for (int y = 0; y < rows; y++) {
        for (ptrdiff_t x = 0; x < columns; x++) {
            uint16_t sample = corner[y * pitch + x];
            if (wide)
                __builtin_memcpy(&sample, corner + y * pitch + 2 * x, sizeof sample);
            sum += sample;
        }
    }
    return sum;
}

VH_INLINE uint16_t thumbnail_cell(ThumbnailSource source, int column, int row)
{
    const bool wide = source.depth > 8;
    /* A constant shape unrolls, so that a box's loads are all in flight together. */
    const bool whole = source.width >= THUMBNAIL_BOX * VMAFHIP_THUMBNAIL_WIDTH &&
                       source.height >= THUMBNAIL_BOX * VMAFHIP_THUMBNAIL_HEIGHT;
    const int fitting =
        VH_MIN(source.width / VMAFHIP_THUMBNAIL_WIDTH, source.height / VMAFHIP_THUMBNAIL_HEIGHT);
    const int box = vh_clamp(fitting, 1, THUMBNAIL_BOX);
    const ptrdiff_t x = thumbnail_box_start(column, VMAFHIP_THUMBNAIL_WIDTH, source.width, box);
    const ptrdiff_t y = thumbnail_box_start(row, VMAFHIP_THUMBNAIL_HEIGHT, source.height, box);
    const uint8_t *corner = source.data + y * source.pitch + (wide ? 2 * x : x);
    uint32_t sum;
    if (whole && wide)
        sum = thumbnail_box_sum(corner, source.pitch, THUMBNAIL_BOX, THUMBNAIL_BOX, true);
    else if (whole)
        sum = thumbnail_box_sum(corner, source.pitch, THUMBNAIL_BOX, THUMBNAIL_BOX, false);
    else
        sum = thumbnail_box_sum(corner, source.pitch, box, box, wide);
    const uint32_t mean = (sum << (16 - source.depth - source.shift)) / (uint32_t)(box * box);
    return (uint16_t)VH_MIN(mean >> (16 - THUMBNAIL_DEPTH), (1U << THUMBNAIL_DEPTH) - 1);
}

#endif
