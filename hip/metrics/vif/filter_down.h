/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's vertical pass over a tile, in strips that are one vector wide. */
#ifndef VH_METRICS_VIF_FILTER_DOWN_H
#define VH_METRICS_VIF_FILTER_DOWN_H

#include "metrics/vif/filter_lanes.h"

enum { TILE_PAIRS = TILE_ROWS / 2 + BORDER };

/* Vertical neighbours of one vector of columns, paired in words: even columns, then odd ones. */
typedef struct Pairs {
    Words at[TILE_PAIRS][2];
} Pairs;

typedef struct Strip {
    Pairs samples[2], products_high[3], products_low[3];
} Strip;

typedef struct Filtered {
    Row rows[TILE_ROWS];
    Line next[2][TILE_ROWS / 2]; /* by the next scale's filter, and only its rows */
} Filtered;

/* Both planes' rows, from BORDER above the tile on. */
typedef struct Sources {
    const void *at[2 * TILE_PAIRS][2];
} Sources;

/* The rows beyond a tile that its filter reads, in whole pairs. */
VH_INLINE int margin(int scale)
{
    return VH_MAX(vif_radius(scale), 2);
}

/* 8-bit samples stay as they are, and their products have only one half, which counts as high. */
VH_INLINE void store_pairs(bool wide, Strip *strip, ptrdiff_t pair, int parity, Words reference,
                           Words distorted)
{
    const uint32_t flip = wide ? FLIP_HALVES : 0;
    strip->samples[0].at[pair][parity] = reference ^ flip;
    strip->samples[1].at[pair][parity] = distorted ^ flip;
    for (int product = 0; product < 3; product++) {
        const Halves a = (Halves)(product == 1 ? distorted : reference);
        const Halves b = (Halves)(product == 0 ? reference : distorted);
        strip->products_high[product].at[pair][parity] =
            (Words)(wide ? multiply_high(a, b) : a * b) ^ FLIP_HALVES;
        if (wide)
            strip->products_low[product].at[pair][parity] = (Words)(a * b) ^ FLIP_HALVES;
    }
}

VH_INLINE void load_strip(int scale, bool wide, const Tile *tile, const Sources *sources, int x,
                          Strip *strip)
{
    const uint16_t shift = wide && scale == 0 ? 16 - tile->args->depth : 0;
    const int end = (BORDER + tile->rows + margin(scale) + 1) / 2;
    const ptrdiff_t at = tile->left - BORDER + x, ahead = at * (1 + wide) + VH_ROW_ALIGN;
    for (ptrdiff_t pair = (BORDER - margin(scale)) / 2; pair < end; pair++) {
        Words upper[2], lower[2];
        for (int plane = 0; plane < 2; plane++) {
            const char *upper_row = sources->at[2 * pair][plane],
                       *lower_row = sources->at[2 * pair + 1][plane];
            upper[plane] = (Words)(load_samples(upper_row, at, wide) << shift);
            lower[plane] = (Words)(load_samples(lower_row, at, wide) << shift);
            /* The hardware prefetcher does not track this many rows. */
            __builtin_prefetch(upper_row + ahead);
            __builtin_prefetch(lower_row + ahead);
        }
        store_pairs(wide, strip, pair, 0, join_low_halves(upper[0], lower[0]),
                    join_low_halves(upper[1], lower[1]));
        store_pairs(wide, strip, pair, 1, join_high_halves(upper[0], lower[0]),
                    join_high_halves(upper[1], lower[1]));
    }
}

VH_INLINE Words weigh_down(int scale, const Pairs *pairs, ptrdiff_t pair, int output, int parity,
                           uint32_t start)
{
    return weigh(scale, &pairs->at[BORDER / 2 + pair][parity], sizeof pairs->at[0], output, start);
}

VH_INLINE void store_mean(int scale, bool wide, const Pairs *pairs, ptrdiff_t pair, int output,
                          uint16_t *to)
{
    const uint32_t start = wide ? VIF_HALF : (FLIP_WORD + VIF_HALF) >> 8;
    const Words even = weigh_down(scale, pairs, pair, output, 0, start);
    const Words odd = weigh_down(scale, pairs, pair, output, 1, start);
    store_words(to, wide ? join_high_halves(even, odd) : blend_halves(even >> 8, odd << 8));
}

VH_INLINE void store_product(int scale, bool wide, const Strip *strip, int product, ptrdiff_t pair,
                             int output, Row *row, int x)
{
    Words sums[2];
#pragma unroll
    for (int parity = 0; parity < 2; parity++) {
        sums[parity] = weigh_down(scale, &strip->products_high[product], pair, output, parity, 0);
        if (wide)
            sums[parity] += weigh_down(scale, &strip->products_low[product], pair, output, parity,
                                       FLIP_WORD + VIF_HALF) >>
                            16;
    }
    store_words(&row->products_high[product][x], join_high_halves(sums[0], sums[1]));
    store_words(&row->products_low[product][x], join_low_halves(sums[0], sums[1]) ^ FLIP_HALVES);
}

/* The even or the odd rows, whose weights then stay in registers. */
VH_INLINE void filter_strip(int scale, bool wide, const Strip *strip, int n_rows, int output,
                            Row *rows, int x)
{
    for (ptrdiff_t pair = 0; 2 * pair + output < n_rows; pair++) {
        Row *row = &rows[2 * pair + output];
#pragma unroll
        for (int plane = 0; plane < 2; plane++)
            store_mean(scale, wide, &strip->samples[plane], pair, output, &row->means[plane][x]);
#pragma unroll
        for (int product = 0; product < 3; product++)
            store_product(scale, wide, strip, product, pair, output, row, x);
    }
}

/* Replaces what was made of the garbage beside the picture. `lines` is an array of them. */
static inline void mirror_lines(const Tile *tile, void *lines, int count)
{
    const int width = tile->args->reference.width, origin = tile->left - BORDER;
    const int end = tile->left + tile->columns + BORDER;
    for (int x = origin < 0 ? origin : width; x < end; x = x == -1 ? width : x + 1) {
        const int from = vh_mirror(x, width) - origin;
        for (int i = 0; i < count; i++)
            ((Line *)lines)[i][x - origin] = ((Line *)lines)[i][from];
    }
}

VH_INLINE void filter_down(int scale, bool wide, const Tile *tile, Strip *strip, Filtered *to)
{
    const VifArgs *args = tile->args;
    Sources sources;
    for (int i = 0; i < 2 * TILE_PAIRS; i++) {
        const int y = vh_mirror(tile->top - BORDER + i, args->reference.height);
        sources.at[i][0] = vh_row(args->reference, y, wide);
        sources.at[i][1] = vh_row(args->distorted, y, wide);
    }
    const int n_rows = args->sums ? tile->rows : 0;
    const int n_next = scale + 1 < VIF_SCALES ? tile->rows / 2 : 0;
    for (int x = 0; x < BORDER + tile->columns + vif_radius(scale); x += HALF_LANES) {
        load_strip(scale, wide, tile, &sources, x, strip);
        for (ptrdiff_t y = 0; y < n_next; y++) {
            store_mean(scale + 1, wide, &strip->samples[0], y, 0, &to->next[0][y][x]);
            store_mean(scale + 1, wide, &strip->samples[1], y, 0, &to->next[1][y][x]);
        }
        filter_strip(scale, wide, strip, n_rows, 0, to->rows, x);
        filter_strip(scale, wide, strip, n_rows, 1, to->rows, x);
    }
    for (int plane = 0; plane < 2; plane++)
        mirror_lines(tile, to->next[plane], n_next);
    for (int y = 0; y < n_rows; y++)
        mirror_lines(tile, &to->rows[y], sizeof(Row) / sizeof(Line));
}

#endif
