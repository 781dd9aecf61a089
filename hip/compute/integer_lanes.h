/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Integer vectors of the instruction set's own width, and the operations that C cannot spell. */
#ifndef VH_COMPUTE_INTEGER_LANES_H
#define VH_COMPUTE_INTEGER_LANES_H

#include "compute/portable.h"

#ifdef __SSE2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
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
typedef uint32_t WideWords __attribute__((vector_size(2 * VECTOR_BYTES)));
typedef int32_t WideInts __attribute__((vector_size(2 * VECTOR_BYTES)));

/* Flipping their top bits makes unsigned halves signed ones that are 2^15 less. */
VH_TABLE uint32_t FLIP_HALVES = 0x80008000;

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

VH_INLINE Ints lane_numbers(void)
{
    Ints numbers = {0};
    for (int lane = 0; lane < WORD_LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

VH_INLINE Ints at_least_zero(Ints values)
{
    return __builtin_elementwise_max(values, (Ints){0});
}

/* Of a comparison's result. */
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
    const WideWords product =
        __builtin_convertvector(a, WideWords) * __builtin_convertvector(b, WideWords);
    return __builtin_convertvector(product >> 16, Halves);
}

/* Whole products of the even words, or of the odd ones. */
VH_INLINE Longs multiply_words(Words a, Words b, int odd)
{
    return odd ? ((Longs)a >> 32) * ((Longs)b >> 32)
               : ((Longs)a & UINT32_MAX) * ((Longs)b & UINT32_MAX);
}

/* Likewise of the even words, where those of `a` have a sign, and those of `b` are below 2^31. */
VH_INLINE Longs multiply_signed_by_positive(Words a, Words b)
{
#ifdef __SSE4_1__
    return (Longs)X86(mul_epi32)((Register)a, (Register)b);
#else
    return multiply_words(a, b, 0) - ((Longs)((Words)((Ints)a >> 31) & b) << 32);
#endif
}

/* The low words of `even` and the high words of `odd`. */
VH_INLINE Words blend_words(Longs even, Longs odd)
{
    return (Words)((even & UINT32_MAX) | (odd & ~(uint64_t)UINT32_MAX));
}

VH_INLINE Shorts multiply_high_signed(Shorts a, Shorts b)
{
    const WideInts product =
        __builtin_convertvector(a, WideInts) * __builtin_convertvector(b, WideInts);
    return __builtin_convertvector(product >> 16, Shorts);
}

/* (a * b + 2^14) >> 15, for a `b` that is not negative. */
VH_INLINE Shorts multiply_rounded(Shorts a, Shorts b)
{
#ifdef __SSSE3__
    return (Shorts)X86(mulhrs_epi16)((Register)a, (Register)b);
#elif defined(__aarch64__)
    return vqrdmulhq_s16(a, b);
#else
    const Halves low = (Halves)a * (Halves)b;
    return (Shorts)(((Halves)multiply_high_signed(a, b) << 1) + (((low >> 14) + 1) >> 1));
#endif
}

/* The products of the signed low halves and of the signed high halves, added modulo 2^32. */
VH_INLINE Words multiply_pairs(Words a, Words b)
{
#ifdef __SSE2__
    return (Words)X86(madd_epi16)((Register)a, (Register)b);
#elif defined(__aarch64__)
    const int32x4_t low = vmull_s16(vmovn_s32((Ints)a), vmovn_s32((Ints)b));
    return (Words)vmlal_s16(low, vshrn_n_s32((Ints)a, 16), vshrn_n_s32((Ints)b, 16));
#else
    return (Words)((Ints)(a << 16) >> 16) * (Words)((Ints)(b << 16) >> 16) +
           (Words)((Ints)a >> 16) * (Words)((Ints)b >> 16);
#endif
}

/* Each word's two signed halves times two weights from -2^15 to 2^16 - 1, added modulo 2^32. */
VH_INLINE Words weigh_halves(Words pairs, int low_weight, int high_weight)
{
    const uint32_t weights = (uint16_t)low_weight | (uint32_t)high_weight << 16;
    /* The product takes a weight from 2^15 on as negative. */
    return multiply_pairs(pairs, (Words){0} + weights) + (pairs << 16) * (low_weight > INT16_MAX) +
           (pairs & 0xffff0000) * (high_weight > INT16_MAX);
}

#endif
