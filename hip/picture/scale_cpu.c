/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "picture/scaling.h"

/* A strip of columns keeps its last rows, scaled across, in a ring that stays in the cache. */
enum { RING_SIZE = 6144, WIDEST_STRIP = 1024, LONGEST_PIECE = 4096 };

typedef int32_t Four __attribute__((vector_size(16)));
typedef int32_t Eight __attribute__((vector_size(32)));
typedef int16_t FourWeights __attribute__((vector_size(8)));
typedef uint16_t LooseWord __attribute__((aligned(1), may_alias));

/* Returns the OR of the samples that it read. */
VH_INLINE unsigned read_as(const VhConversion *c, int y, int start, int count, int32_t *restrict to,
                           bool wide, int step)
{
    const uint8_t *from =
        c->from + y * c->from_pitch + ((ptrdiff_t)(start * step + c->phase) << wide);
    const int shift = c->shift_down, peak = c->peak;
    unsigned seen = 0;
    for (ptrdiff_t x = 0; x < count; x++) {
        const int sample = wide ? ((const LooseWord *)from)[x * step] >> shift : from[x * step];
        seen |= wide ? sample : 0;
        to[x] = wide ? VH_MIN(sample, peak) : sample;
    }
    return seen;
}

static unsigned read_piece(const VhConversion *c, int y, int start, int count, int32_t *to)
{
    memset(to + count, 0, VH_ACROSS_STEP * sizeof *to);
    if (c->from_wide)
        return c->step == 1 ? read_as(c, y, start, count, to, true, 1)
                            : read_as(c, y, start, count, to, true, 2);
    return c->step == 1 ? read_as(c, y, start, count, to, false, 1)
                        : read_as(c, y, start, count, to, false, 2);
}

VH_INLINE Four four_products(const int32_t *samples, const int16_t *weights, int taps)
{
    Four sums = {0};
    for (int k = 0; k < taps; k += 4) {
        Four four;
        FourWeights narrow;
        memcpy(&four, samples + k, sizeof four);
        memcpy(&narrow, weights + k, sizeof narrow);
        sums += four * __builtin_convertvector(narrow, Four);
    }
    return sums;
}

VH_INLINE void add_neighbours(Eight *sums, const Eight *a, const Eight *b)
{
    *sums = __builtin_shufflevector(*a, *b, 0, 2, 8, 10, 4, 6, 12, 14) +
            __builtin_shufflevector(*a, *b, 1, 3, 9, 11, 5, 7, 13, 15);
}

VH_INLINE void scale_across_with(const VhScalePlane *plane, int left, int count,
                                 const int32_t *piece, int32_t *restrict row, int taps)
{
    const int32_t *first = plane->across.first + left;
    const int16_t *weights = plane->across.weights + (ptrdiff_t)left * taps;
    const int start = *first, source_depth = plane->source_depth, depth = plane->depth;
    for (ptrdiff_t x = 0; x < count; x += VH_TAPS_GROUP) {
        Eight products[4], pairs[2], sums;
#pragma unroll
        for (int i = 0; i < 4; i++)
            products[i] = __builtin_shufflevector(
                four_products(piece + (first[x + i] - start), weights + (x + i) * taps, taps),
                four_products(piece + (first[x + i + 4] - start), weights + (x + i + 4) * taps,
                              taps),
                0, 1, 2, 3, 4, 5, 6, 7);
        add_neighbours(&pairs[0], &products[0], &products[1]);
        add_neighbours(&pairs[1], &products[2], &products[3]);
        add_neighbours(&sums, &pairs[0], &pairs[1]);
        memcpy(row + x, &sums, sizeof sums);
    }
    for (int x = 0; x < count; x++)
        row[x] = vh_scale_to_middle(row[x], source_depth, depth);
}

static void scale_across(const VhScalePlane *plane, int left, int count, const int32_t *piece,
                         int32_t *row)
{
    if (plane->across.taps == 4)
        scale_across_with(plane, left, count, piece, row, 4);
    else if (plane->across.taps == 8)
        scale_across_with(plane, left, count, piece, row, 8);
    else
        scale_across_with(plane, left, count, piece, row, plane->across.taps);
}

static void scale_down(const VhScalePlane *plane, int y, int left, int count, const int32_t *ring,
                       ptrdiff_t stride)
{
    const int taps = plane->down.taps, depth = plane->depth;
    uint32_t sums[WIDEST_STRIP];
    memset(sums, 0, count * sizeof *sums);
    for (int k = 0; k < taps; k += 4) {
        const int32_t *rows[4];
        uint32_t weights[4];
        for (int i = 0; i < 4; i++) {
            rows[i] = ring + (plane->down.first[y] + k + i) % taps * stride;
            weights[i] = k + i < taps ? plane->down.weights[y * taps + k + i] : 0;
        }
        for (int x = 0; x < count; x++)
            sums[x] += weights[0] * rows[0][x] + weights[1] * rows[1][x] + weights[2] * rows[2][x] +
                       weights[3] * rows[3][x];
    }
    uint8_t *to = plane->to + y * plane->pitch;
    for (int x = 0; depth > 8 && x < count; x++)
        ((uint16_t *)to)[left + x] = (uint16_t)vh_scale_to_sample(sums[x], depth);
    for (int x = 0; depth == 8 && x < count; x++)
        to[left + x] = (uint8_t)vh_scale_to_sample(sums[x], 8);
}

static int piece_length(const VhScalePlane *plane, int left, int count)
{
    const int32_t *first = plane->across.first + left;
    return VH_MIN(first[count - 1] + plane->across.taps, plane->source.columns) - *first;
}

bool VH_CPU_NAME(vh_scale_rows)(const VhScalePlane *plane, int first, int end)
{
    int32_t ring[RING_SIZE], piece[LONGEST_PIECE + VH_ACROSS_STEP];
    const int taps = plane->down.taps;
    const ptrdiff_t stride = VH_MIN(RING_SIZE / taps, WIDEST_STRIP) & -VH_TAPS_GROUP;
    unsigned seen = 0;
    for (int left = 0, count; left < plane->columns; left += count) {
        count = VH_MIN((int)stride, plane->columns - left);
        while (piece_length(plane, left, count) > LONGEST_PIECE)
            count = VH_ALIGN_UP(count / 2, VH_TAPS_GROUP);
        for (int y = first, next = 0; y < end; y++) {
            for (next = VH_MAX(next, plane->down.first[y]); next < plane->down.first[y] + taps;
                 next++) {
                seen |= read_piece(&plane->source, next, plane->across.first[left],
                                   piece_length(plane, left, count), piece);
                scale_across(plane, left, count, piece, ring + next % taps * stride);
            }
            scale_down(plane, y, left, count, ring, stride);
        }
    }
    return seen > (unsigned)plane->source.peak;
}
