/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Scaling one plane: what the CPU loop and the kernel share. Rows are scaled first, to 15 bits, or
 * to 19 for a target of 16. Columns then give the target's depth.
 */
#ifndef VH_PICTURE_SCALE_H
#define VH_PICTURE_SCALE_H

#include "picture/convert.h"

enum { VH_ACROSS_BITS = 14, VH_DOWN_BITS = 12, VH_ACROSS_STEP = 4 };

typedef struct VhAxis {
    const int32_t *first;
    const int16_t *weights;
    int taps;
} VhAxis;

typedef struct VhScalePlane {
    VhConversion source; /* on the GPU it has been done, and `to` holds the samples */
    uint8_t *to;
    ptrdiff_t pitch;
    int columns, rows;
    int source_depth, depth;
    VhAxis across, down;
} VhScalePlane;

VH_INLINE int vh_scale_middle_bits(int depth)
{
    return depth > 14 ? 19 : 15;
}

VH_INLINE int32_t vh_scale_to_middle(int32_t sum, int source_depth, int depth)
{
    const int bits = vh_scale_middle_bits(depth);
    return VH_MIN(sum >> (source_depth + VH_ACROSS_BITS - bits), (1 << bits) - 1);
}

/* The sum is modulo 2^32. Taken from mid-grey, it fits a signed word even where it overshoots. */
VH_INLINE int vh_scale_to_sample(uint32_t sum, int depth)
{
    const int shift = vh_scale_middle_bits(depth) + VH_DOWN_BITS - depth, grey = 1 << (depth - 1);
    const int32_t centred = (int32_t)(sum + (1U << (shift - 1)) - ((uint32_t)grey << shift));
    return vh_clamp(centred >> shift, -grey, grey - 1) + grey;
}

/* A block of the kernel makes a tile. */
enum { VH_SCALE_COLUMNS = 128, VH_SCALE_ROWS = 32, VH_SCALE_THREADS = 256 };

#endif
