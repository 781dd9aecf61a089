/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Vectors of the instruction set's own width, and the few operations that C cannot spell. */
#ifndef VH_METRICS_VIF_LANES_H
#define VH_METRICS_VIF_LANES_H

#include "compute/portable.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512BW__)
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

enum { WORD_LANES = VECTOR_BYTES / 4, HALF_LANES = VECTOR_BYTES / 2 };

typedef uint16_t Halves __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Longs __attribute__((vector_size(VECTOR_BYTES)));

VH_INLINE Words load_words(const void *from)
{
    Words words;
    __builtin_memcpy(&words, from, sizeof words);
    return words;
}

VH_INLINE void store_words(void *to, Words words)
{
    __builtin_memcpy(to, &words, sizeof words);
}

/* Words whose low half comes from `a` and whose high half comes from `b`. */
VH_INLINE Words join_low_halves(Words a, Words b)
{
    return (a & 0xffff) | b << 16;
}

VH_INLINE Words join_high_halves(Words a, Words b)
{
    return a >> 16 | (b & 0xffff0000);
}

VH_INLINE Halves multiply_high(Halves a, Halves b)
{
    typedef uint32_t Wide __attribute__((vector_size(2 * VECTOR_BYTES)));
    const Wide product = __builtin_convertvector(a, Wide) * __builtin_convertvector(b, Wide);
    return __builtin_convertvector(product >> 16, Halves);
}

/* Each word's two signed halves times two weights below 2^16, added modulo 2^32. */
VH_INLINE Words weigh_halves(Words pairs, uint32_t low_weight, uint32_t high_weight)
{
#ifdef __SSE2__
    const Words weights = (Words){0} + (low_weight | high_weight << 16);
#if defined(__AVX512BW__)
    const Words sum = (Words)_mm512_madd_epi16((__m512i)pairs, (__m512i)weights);
#elif defined(__AVX2__)
    const Words sum = (Words)_mm256_madd_epi16((__m256i)pairs, (__m256i)weights);
#else
    const Words sum = (Words)_mm_madd_epi16((__m128i)pairs, (__m128i)weights);
#endif
    /* The instruction takes a weight from 2^15 on as negative. */
    return sum + (pairs << 16) * (low_weight >> 15) + (pairs & 0xffff0000) * (high_weight >> 15);
#else
    return (Words)((Ints)(pairs << 16) >> 16) * low_weight +
           (Words)((Ints)pairs >> 16) * high_weight;
#endif
}

/* May read the entry after each one that it looks up. */
VH_INLINE Ints look_up(const int16_t *table, Ints indices)
{
#if defined(__AVX512BW__)
    return (Ints)((Words)_mm512_i32gather_epi32((__m512i)indices, table, 2) << 16) >> 16;
#elif defined(__AVX2__)
    return (Ints)((Words)_mm256_i32gather_epi32(table, (__m256i)indices, 2) << 16) >> 16;
#else
    Ints entries = {0};
    for (int lane = 0; lane < WORD_LANES; lane++)
        entries[lane] = table[indices[lane]];
    return entries;
#endif
}

#endif
