/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the CPU loop: the sum of vif_log over whole vectors of values, at most 4096 of them. */
#ifndef VH_METRICS_VIF_LOG_SUM_H
#define VH_METRICS_VIF_LOG_SUM_H

#include "compute/integer_lanes.h"
#include "metrics/vif/vif.h"

/* The bits of a float whose first 16 are the value's, as in vif_log_key. */
VH_INLINE Ints leading_bits(const int *values)
{
    const Ints value = (Ints)load_words(values);
    return (Ints) __builtin_convertvector(value & ~(value >> 16), Floats);
}

VH_INLINE int64_t sum_logs_by_table(const int16_t *table, const int *values, int count)
{
    Ints sum = {0};
    for (int i = 0; i < count; i += WORD_LANES) {
        const Ints key = leading_bits(values + i) >> 8;
        const Ints entry = VIF_LOG_ENTRY(key);
        Ints correction = {0};
        for (int lane = 0; lane < WORD_LANES; lane++)
            correction[lane] = table[entry[lane]];
        sum += VIF_LOG_OF_KEY(key, correction);
    }
    return __builtin_reduce_add(sum);
}

/* Only the three lowest bits of an index count. */
VH_INLINE Floats pick_of_eight(const float table[8], Ints indices)
{
    Floats entries = {0};
#ifdef __AVX2__
    for (int lane = 0; lane < WORD_LANES; lane++)
        entries[lane] = table[lane % 8];
#ifdef __AVX512BW__
    return _mm512_permutexvar_ps((Register)indices, entries);
#else
    return _mm256_permutevar8x32_ps(entries, (Register)indices);
#endif
#else
    for (int lane = 0; lane < WORD_LANES; lane++)
        entries[lane] = table[indices[lane] & 7];
    return entries;
#endif
}

/*
 * The exponent and three more bits give the logarithm in eighths. A factor takes them out of the
 * mantissa, with OFFSET, and leaves 1 + t, whose logarithm is a polynomial. That is rounded by
 * adding it to a float that has no fraction. The constants' last bits were searched for, so that
 * each of the 2^15 mantissas rounds as in the table.
 */
VH_INLINE int64_t sum_logs_by_polynomial(const int *values, int count)
{
    enum { OFFSET = 216 };
    static const float factors[8] = {0x1.dbe7d8p-1F, 0x1.b4684cp-1F, 0x1.902ff6p-1F,
                                     0x1.6ef932p-1F, 0x1.508420p-1F, 0x1.34962ep-1F,
                                     0x1.1af9a6p-1F, 0x1.037d48p-1F};
    static const float terms[4] = {0x1.71545ap+11F, -0x1.7156b8p+10F, 0x1.edec60p+9F,
                                   -0x1.6e5b52p+9F};
    const Floats zero = {0}, one = zero + 1, rounder = zero + 0x1.8p23F;
    Ints eighths = {0};
    Floats rest = rounder;
    for (int i = 0; i < count; i += WORD_LANES) {
        const Ints bits = leading_bits(values + i);
        const Floats mantissa = (Floats)((bits & 0x7fff00) | (Ints)one);
        const Floats t =
            __builtin_elementwise_fma(mantissa, pick_of_eight(factors, bits >> 20), -one);
        Floats slope = zero + terms[3];
        for (int power = 2; power >= 0; power--)
            slope = __builtin_elementwise_fma(slope, t, zero + terms[power]);
        rest = __builtin_elementwise_fma(slope, t, rest);
        eighths += bits >> 20;
    }
    return __builtin_reduce_add(eighths * (VIF_LOG_ONE / 8) + ((Ints)rest - (Ints)rounder)) +
           count * OFFSET;
}

/* Gathering from the table is slow on most processors that have the instruction. */
VH_INLINE int64_t sum_logs(const int16_t *table, const int *values, int count)
{
    return VECTOR_BYTES > 16 ? sum_logs_by_polynomial(values, count)
                             : sum_logs_by_table(table, values, count);
}

#endif
