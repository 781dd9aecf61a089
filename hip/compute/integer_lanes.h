/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Integer vectors of the instruction set's own width, and the operations that C cannot spell. */
#ifndef VH_COMPUTE_INTEGER_LANES_H
#define VH_COMPUTE_INTEGER_LANES_H

#include "compute/portable.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512BW__)
enum { VECTOR_BYTES = 64 };
typedef __m512i Register;
#define X86(operation) _mm512_##operation
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
typedef __m256i Register;
#define X86(operation) _mm256_##operation
#elif defined(__SSE2__)
enum { VECTOR_BYTES = 16 };
typedef __m128i Register;
#define X86(operation) _mm_##operation
#else
enum { VECTOR_BYTES = 16 };
#endif

enum { WORD_LANES = VECTOR_BYTES / 4, HALF_LANES = VECTOR_BYTES / 2 };

typedef uint16_t Halves __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t Shorts __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Longs __attribute__((vector_size(VECTOR_BYTES)));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));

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

/* A vector of a row's samples, from `at` on. */
VH_INLINE Halves load_samples(const void *row, ptrdiff_t at, bool wide)
{
    typedef uint8_t Bytes __attribute__((vector_size(HALF_LANES)));
    if (wide)
        return (Halves)load_words((const uint16_t *)row + at);
    Bytes bytes;
    __builtin_memcpy(&bytes, (const uint8_t *)row + at, sizeof bytes);
    return __builtin_convertvector(bytes, Halves);
}

VH_INLINE bool any_lane(Ints mask)
{
#if defined(__SSE2__) && !defined(__AVX512BW__)
    return X86(movemask_ps)((Floats)mask);
#else
    return __builtin_reduce_or(mask);
#endif
}

/* Words whose low half comes from `a` and whose high half comes from `b`. */
VH_INLINE Words blend_halves(Words a, Words b)
{
    return (a & 0xffff) | (b & 0xffff0000);
}

VH_INLINE Words join_low_halves(Words a, Words b)
{
    return blend_halves(a, b << 16);
}

VH_INLINE Words join_high_halves(Words a, Words b)
{
    return blend_halves(a >> 16, b);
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
    const Words sum = (Words)X86(madd_epi16)((Register)pairs, (Register)weights);
    /* The instruction takes a weight from 2^15 on as negative. */
    return sum + (pairs << 16) * (low_weight >> 15) + (pairs & 0xffff0000) * (high_weight >> 15);
#else
    return (Words)((Ints)(pairs << 16) >> 16) * low_weight +
           (Words)((Ints)pairs >> 16) * high_weight;
#endif
}

#endif
