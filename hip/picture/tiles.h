/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The lossless form in which a plane crosses PCIe to a GPU: what its packer and the kernel that
 * unpacks it share.
 *
 * A tile is one line of 64 bytes wide. It has a first row, which is stored as it is, and one more
 * row for each of a sample's 8 or 16 stored bits. Those become their differences from the row
 * above, taken as 32-bit words, and are transposed so that line n holds bit n of them all.
 * Neighbouring rows are alike, so the last lines only repeat the signs, and are left out.
 */
#ifndef VH_PICTURE_TILES_H
#define VH_PICTURE_TILES_H

#include "compute/tally.h"

enum { VH_LINE = 64, VH_MOST_TILE_ROWS = 17 };

/*
 * A plane's index has an entry for each tile: the number of its first line in the packed data, and
 * below that how many lines of bits follow it, less one. Each row of the index fills whole lines.
 */
typedef uint32_t VhTileEntry;
enum { VH_ENTRY_COUNT_BITS = 4, VH_LINE_ENTRIES = VH_LINE / sizeof(VhTileEntry) };

typedef struct VhTiledPlane {
    uint8_t *to;
    int pitch, rows;
    int tiles_across;
    uint32_t index_line;
} VhTiledPlane;

VH_INLINE int vh_tile_rows(bool wide)
{
    return wide ? 17 : 9;
}

VH_INLINE size_t vh_entry_number(VhTiledPlane plane, int across, int down)
{
    const size_t lines_a_row = VH_DIV_UP(plane.tiles_across, VH_LINE_ENTRIES);
    return (plane.index_line + down * lines_a_row) * VH_LINE_ENTRIES + across;
}

/* A line on the CPU, and a thread's part of one on a GPU. */
#ifdef __cplusplus
typedef uint32_t VhTileWords __attribute__((vector_size(16)));
#else
typedef uint32_t VhTileWords __attribute__((vector_size(VH_LINE)));
#endif

/* The upper `step` bits of each 2 * step in `first` change places with the lower ones in `second`.
 */
VH_INLINE void vh_swap_bits(VhTileWords *first, VhTileWords *second, int step)
{
    const uint32_t lower = UINT32_MAX / ((1U << step) + 1);
    const VhTileWords unlike = ((*first >> step) ^ *second) & lower;
    *second ^= unlike;
    *first ^= unlike << step;
}

/* In each byte, bit j of words[i] changes places with bit i of words[j]. */
VH_INLINE void vh_transpose_bits(VhTileWords words[8])
{
#pragma unroll
    for (int round = 0; round < 3; round++) {
        const int step = 1 << round;
#pragma unroll
        for (int i = 0; i < 8; i++)
            if (!(i & step))
                vh_swap_bits(&words[i], &words[i + step], step);
    }
}

/* For 16 bits a sample: the first eight words get the low bytes, and the others the high ones. */
VH_INLINE void vh_transpose_bytes(VhTileWords words[16])
{
#pragma unroll
    for (int i = 0; i < 8; i++)
        vh_swap_bits(&words[i], &words[i + 8], 8);
}

typedef struct VhUnpackArgs {
    const uint8_t *packed;
    VhTiledPlane planes[3]; /* no rows: not packed */
    const VhTally *tally;
    uint32_t checksum; /* that the tally has if the packed data has arrived whole */
} VhUnpackArgs;

/* A block takes the tiles of one line of an index, and a thread 16 bytes of a tile's width. */
enum { VH_TILE_THREADS = 4, VH_UNPACK_THREADS = VH_LINE_ENTRIES * VH_TILE_THREADS };

#endif
