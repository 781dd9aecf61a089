/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "picture/scaling.h"

/* A strip of columns keeps its last rows, scaled across, in a ring that stays in the cache. */
enum { RING_SIZE = 6144, WIDEST_STRIP = 1024, LONGEST_PIECE = 4096 };

/* Narrow vectors: for wider ones the compiler would gather, which is slower. */
typedef int32_t Four __attribute__((vector_size(16)));
typedef int16_t Eight __attribute__((vector_size(16)));
typedef uint64_t TwoFours __attribute__((vector_size(16)));
typedef uint16_t LooseWord __attribute__((aligned(1), may_alias));

/* Samples are scaled as signed 16-bit values, so those of 16 bits are first lowered by this. */
VH_INLINE int bias_of(const VhConversion *c)
{
    return c->peak > INT16_MAX ? 1 << 15 : 0;
}

/* Returns the OR of the samples that it read. */
VH_INLINE unsigned read_as(const VhConversion *c, int y, int start, int count, int16_t *restrict to,
                           bool wide, int step)
{
    const uint8_t *from =
        c->from + y * c->from_pitch + ((ptrdiff_t)(start * step + c->phase) << wide);
    const int shift = c->shift_down, peak = c->peak, bias = bias_of(c);
    unsigned seen = 0;
    /* A strip's rows are too short for the processor to fetch ahead by itself. */
    for (int at = 0; y + 1 < c->rows && at < count * step << wide; at += 64)
        __builtin_prefetch(from + c->from_pitch + at);
    for (ptrdiff_t x = 0; x < count; x++) {
        const int sample = wide ? ((const LooseWord *)from)[x * step] >> shift : from[x * step];
        seen |= wide ? sample : 0;
        to[x] = (int16_t)(wide ? VH_MIN(sample, peak) - bias : sample);
    }
    return seen;
}

static unsigned read_piece(const VhConversion *c, int y, int start, int count, int16_t *to)
{
    memset(to + count, 0, VH_ACROSS_STEP * sizeof *to);
    if (c->from_wide)
        return c->step == 1 ? read_as(c, y, start, count, to, true, 1)
                            : read_as(c, y, start, count, to, true, 2);
    return c->step == 1 ? read_as(c, y, start, count, to, false, 1)
                        : read_as(c, y, start, count, to, false, 2);
}

VH_INLINE Four multiply_and_add_neighbours(Eight a, Eight b)
{
#ifdef __SSE2__
    return __builtin_ia32_pmaddwd128(a, b);
#else
#define EVERY_OTHER(v, i)                                                                          \
    __builtin_convertvector(__builtin_shufflevector(v, v, i, (i) + 2, (i) + 4, (i) + 6), Four)
    return EVERY_OTHER(a, 0) * EVERY_OTHER(b, 0) + EVERY_OTHER(a, 1) * EVERY_OTHER(b, 1);
#endif
}

VH_INLINE Eight load_eight(const int16_t *from)
{
    Eight values;
    memcpy(&values, from, sizeof values);
    return values;
}

VH_INLINE Eight load_two_fours(const int16_t *a, const int16_t *b)
{
    uint64_t low, high;
    memcpy(&low, a, sizeof low);
    memcpy(&high, b, sizeof high);
    return (Eight)(TwoFours){low, high};
}

/* Partial sums of two outputs in turn, whose samples start at `a` and `b`. */
VH_INLINE Four weigh_two(const int16_t *a, const int16_t *b, const int16_t *weights, ptrdiff_t taps)
{
    Four of_a = {0}, of_b = {0};
    ptrdiff_t k = 0;
    for (; k + 8 <= taps; k += 8) {
        of_a += multiply_and_add_neighbours(load_eight(a + k), load_eight(weights + k));
        of_b += multiply_and_add_neighbours(load_eight(b + k), load_eight(weights + taps + k));
    }
    Four sums = __builtin_shufflevector(of_a, of_b, 0, 4, 1, 5) +
                __builtin_shufflevector(of_a, of_b, 2, 6, 3, 7);
    if (k < taps) {
        const Four rest = multiply_and_add_neighbours(
            load_two_fours(a + k, b + k), load_two_fours(weights + k, weights + taps + k));
        sums += __builtin_shufflevector(rest, rest, 0, 2, 1, 3);
    }
    return sums;
}

VH_INLINE void scale_across_with(const VhScalePlane *plane, int left, int count,
                                 const int16_t *piece, int32_t *restrict row, ptrdiff_t taps)
{
    const int32_t *first = plane->across.first + left;
    const int16_t *weights = plane->across.weights + left * taps;
    const ptrdiff_t start = *first;
    const int source_depth = plane->source_depth, depth = plane->depth;
    const int32_t bias = bias_of(&plane->source) << VH_ACROSS_BITS;
    for (ptrdiff_t x = 0; x < count; x += 4) {
        Four halves[2];
#pragma unroll
        for (ptrdiff_t i = 0; i < 4; i += 2)
            halves[i / 2] =
                weigh_two(piece + (first[x + i] - start), piece + (first[x + i + 1] - start),
                          weights + (x + i) * taps, taps);
        const Four sums = __builtin_shufflevector(halves[0], halves[1], 0, 1, 4, 5) +
                          __builtin_shufflevector(halves[0], halves[1], 2, 3, 6, 7);
        memcpy(row + x, &sums, sizeof sums);
    }
    for (int x = 0; x < count; x++)
        row[x] = vh_scale_to_middle(row[x] + bias, source_depth, depth);
}

static void scale_across(const VhScalePlane *plane, int left, int count, const int16_t *piece,
                         int32_t *row)
{
    if (plane->across.taps == 4)
        scale_across_with(plane, left, count, piece, row, 4);
    else if (plane->across.taps == 8)
        scale_across_with(plane, left, count, piece, row, 8);
    else
        scale_across_with(plane, left, count, piece, row, plane->across.taps);
}

enum { DOWN_STEP = 4 };

typedef struct Taps {
    const int32_t *rows[DOWN_STEP];
    uint32_t weights[DOWN_STEP];
} Taps;

VH_INLINE Taps taps_from(const VhScalePlane *plane, int y, int k, const int32_t *ring,
                         ptrdiff_t stride)
{
    const int count = plane->down.taps;
    Taps taps;
    for (int i = 0; i < DOWN_STEP; i++) {
        taps.rows[i] = ring + (plane->down.first[y] + k + i) % count * stride;
        taps.weights[i] = k + i < count ? plane->down.weights[y * count + k + i] : 0;
    }
    return taps;
}

VH_INLINE uint32_t weigh(const Taps *t, int x)
{
    return t->weights[0] * t->rows[0][x] + t->weights[1] * t->rows[1][x] +
           t->weights[2] * t->rows[2][x] + t->weights[3] * t->rows[3][x];
}

/* The first taps come last, in the pass that stores. Most enlargements have no others. */
VH_INLINE void scale_down_with(const VhScalePlane *plane, int y, int left, int count,
                               const int32_t *ring, ptrdiff_t stride, bool has_more)
{
    const int depth = plane->depth;
    uint32_t sums[WIDEST_STRIP];
    if (has_more)
        memset(sums, 0, count * sizeof *sums);
    for (int k = DOWN_STEP; has_more && k < plane->down.taps; k += DOWN_STEP) {
        const Taps taps = taps_from(plane, y, k, ring, stride);
        for (int x = 0; x < count; x++)
            sums[x] += weigh(&taps, x);
    }
    const Taps taps = taps_from(plane, y, 0, ring, stride);
    uint8_t *restrict to = plane->to + y * plane->pitch;
    for (int x = 0; depth > 8 && x < count; x++)
        ((uint16_t *)to)[left + x] =
            (uint16_t)vh_scale_to_sample(weigh(&taps, x) + (has_more ? sums[x] : 0), depth);
    for (int x = 0; depth == 8 && x < count; x++)
        to[left + x] = (uint8_t)vh_scale_to_sample(weigh(&taps, x) + (has_more ? sums[x] : 0), 8);
}

static void scale_down(const VhScalePlane *plane, int y, int left, int count, const int32_t *ring,
                       ptrdiff_t stride)
{
    if (plane->down.taps > DOWN_STEP)
        scale_down_with(plane, y, left, count, ring, stride, true);
    else
        scale_down_with(plane, y, left, count, ring, stride, false);
}

static int piece_length(const VhScalePlane *plane, int left, int count)
{
    const int32_t *first = plane->across.first + left;
    return VH_MIN(first[count - 1] + plane->across.taps, plane->source.columns) - *first;
}

bool VH_CPU_NAME(vh_scale_rows)(const VhScalePlane *plane, int first, int end)
{
    int32_t ring[RING_SIZE];
    int16_t piece[LONGEST_PIECE + VH_ACROSS_STEP];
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
