/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the CPU loop: a list of the pixels that are not flat, and what they add to the sums. */
#ifndef VH_METRICS_VIF_TEXTURED_H
#define VH_METRICS_VIF_TEXTURED_H

#include "metrics/vif/log_sum.h"

enum { TEXTURED_ROOM = 512 };

/* It may hold zeros too, which add nothing. */
typedef struct Textured {
    int reference[TEXTURED_ROOM + WORD_LANES];
    int distorted[TEXTURED_ROOM + WORD_LANES];
    int shared[TEXTURED_ROOM + WORD_LANES];
    int received_without_gain[TEXTURED_ROOM + WORD_LANES];
    uint32_t lanes_of_mask[256]; /* for AVX2: the numbers of the set bits, a hex digit each */
} Textured;

VH_INLINE void prepare_textured(Textured *list)
{
    list->lanes_of_mask[0] = 0;
    for (unsigned mask = 1; VECTOR_BYTES == 32 && mask < VH_COUNT(list->lanes_of_mask); mask++)
        list->lanes_of_mask[mask] =
            list->lanes_of_mask[mask & (mask - 1)] << 4 | __builtin_ctz(mask);
}

/* Returns the list's new length. Where lanes cannot be moved cheaply, the others become zeros. */
VH_INLINE ptrdiff_t list_textured(Textured *list, ptrdiff_t length, Ints is_textured,
                                  Ints reference, Ints distorted, Ints shared)
{
    int *const to[3] = {list->reference, list->distorted, list->shared};
    const Ints values[3] = {reference, distorted, shared};
#if defined(__AVX512BW__)
    const __mmask16 mask = _mm512_movepi32_mask((Register)is_textured);
    for (int i = 0; i < 3; i++) {
        const Register all = (Register)values[i];
        store_words(to[i] + length, (Words)_mm512_mask_compress_epi32(all, mask, all));
    }
    return length + __builtin_popcount(mask);
#elif defined(__AVX2__)
    const unsigned mask = _mm256_movemask_ps((Floats)is_textured);
    const Words lanes = list->lanes_of_mask[mask] >> (Words){0, 4, 8, 12, 16, 20, 24, 28};
    for (int i = 0; i < 3; i++)
        store_words(to[i] + length,
                    (Words)_mm256_permutevar8x32_epi32((Register)values[i], (Register)lanes));
    return length + __builtin_popcount(mask);
#else
    for (int i = 0; i < 3; i++)
        store_words(to[i] + length, (Words)(values[i] & is_textured));
    return length + WORD_LANES;
#endif
}

/* Consumes the list. `sums` has one more at its end: VIF_KEPT for a gain limit of 1. */
VH_INLINE void add_textured_as(bool is_fused, const VifArgs *args, Textured *list, int count,
                               uint64_t *sums)
{
    list_textured(list, count, ~(Ints){0}, (Ints){0}, (Ints){0}, (Ints){0});
    count = VH_ALIGN_UP(count, WORD_LANES);
    int *offered = list->reference, *received = list->distorted, *noise = list->shared;
    const double gain_limit = args->gain_limit;
#pragma clang loop vectorize_width(WORD_LANES) interleave_count(1)
    for (int i = 0; i < count; i++) {
        const VifVariances v = {list->reference[i], list->distorted[i], list->shared[i]};
        const VifSplit split = vif_split(v, gain_limit);
        offered[i] = v.reference + VIF_NOISE;
        noise[i] = split.residual + VIF_NOISE;
        received[i] = split.signal + noise[i];
        if (is_fused)
            list->received_without_gain[i] = vif_split(v, 1).signal + noise[i];
    }
    const int16_t *table = args->log_table;
    const int64_t noise_logs = sum_logs(table, noise, count);
    sums[VIF_OFFERED] += sum_logs(table, offered, count) - (int64_t)count * VIF_LOG_NOISE;
    sums[VIF_KEPT] += sum_logs(table, received, count) - noise_logs;
    if (is_fused)
        sums[VIF_SUMS] += sum_logs(table, list->received_without_gain, count) - noise_logs;
}

static void add_textured(const VifArgs *args, Textured *list, int count, uint64_t *sums)
{
    if (args->sums_without_gain)
        add_textured_as(true, args, list, count, sums);
    else
        add_textured_as(false, args, list, count, sums);
}

#endif
