/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The CPU's filter. Everything is filtered as 16-bit values, products as two of them, because one
 * instruction weighs and adds two neighbours. That instruction is signed, so stored values have
 * their top bit flipped. A filtered word then has its top bit flipped too, since the weights add up
 * to 2^16.
 */
#ifndef VH_METRICS_VIF_FILTER_LANES_H
#define VH_METRICS_VIF_FILTER_LANES_H

#include "compute/integer_lanes.h"
#include "metrics/vif/vif.h"

enum { TILE_COLUMNS = 256, TILE_ROWS = 32, BORDER = VIF_MAX_RADIUS, PITCH = TILE_COLUMNS + 32 };
VH_TABLE uint32_t FLIP_WORD = 0x80000000;

typedef uint16_t Line[PITCH];

/* One row, filtered vertically. The products are reference^2, distorted^2 and their mix. */
typedef struct Row {
    Line means[2], products_high[3], products_low[3];
} Row;

typedef struct Tile {
    const VifArgs *args;
    int left, top, columns, rows;
} Tile;

/* Keeps the compiler from making a tree of a sum, which would crowd out AVX2's weights. */
VH_INLINE Words in_turn(Words sum)
{
#if defined(__AVX2__) && !defined(__AVX512BW__)
    __asm__("" : "+x"(sum));
#endif
    return sum;
}

/* For output 0 or 1 of a pair. `pairs` is that pair, and its neighbours lie `step` bytes apart. */
VH_INLINE Words weigh(int scale, const void *pairs, ptrdiff_t step, int output, uint32_t start)
{
    Words sum = (Words){0} + start;
#pragma unroll
    for (int k = -BORDER / 2; k <= BORDER / 2; k++) {
        const int first = (int)vif_weight(scale, 2 * k - output);
        const int second = (int)vif_weight(scale, 2 * k + 1 - output);
        if (first || second)
            sum = in_turn(sum +
                          weigh_halves(load_words((const char *)pairs + k * step), first, second));
    }
    return sum;
}

VH_INLINE Words weigh_along(int scale, const Line line, ptrdiff_t x, int output, uint32_t start)
{
    /* Both outputs can share their loads or their weights. AVX2's registers hold only one set. */
    if (VECTOR_BYTES == 32 && scale == 0)
        return weigh(scale, line + BORDER + x + output, sizeof(uint32_t), 0, start);
    return weigh(scale, line + BORDER + x, sizeof(uint32_t), output, start);
}

#endif
