/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU's weighted sums along a row. */
#ifndef VH_PICTURE_ACROSS_H
#define VH_PICTURE_ACROSS_H

#include <string.h>

#include "picture/scale.h"

/* Narrow vectors: for wider ones the compiler would gather, which is slower. */
typedef int32_t Four __attribute__((vector_size(16)));
typedef int16_t Eight __attribute__((vector_size(16)));
typedef uint64_t TwoFours __attribute__((vector_size(16)));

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

VH_INLINE void weigh_across_with(const VhAxis *axis, int left, int count, const int16_t *piece,
                                 int32_t *restrict row, ptrdiff_t taps)
{
    const int32_t *first = axis->first + left;
    const int16_t *weights = axis->weights + left * taps;
    const ptrdiff_t start = *first;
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
}

/* `piece` starts at the first sample that target sample `left` reads. `count` is rounded up to 4. */
VH_INLINE void vh_weigh_across(const VhAxis *axis, int left, int count, const int16_t *piece,
                               int32_t *restrict row)
{
    if (axis->taps == 4)
        weigh_across_with(axis, left, count, piece, row, 4);
    else if (axis->taps == 8)
        weigh_across_with(axis, left, count, piece, row, 8);
    else if (axis->taps == 12)
        weigh_across_with(axis, left, count, piece, row, 12);
    else
        weigh_across_with(axis, left, count, piece, row, axis->taps);
}

#endif
