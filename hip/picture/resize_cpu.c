/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows are padded to whole vectors. Samples are multiplied two at a time, as signed halves. */
#include "compute/integer_lanes.h"
#include "picture/converter.h"

/* What flipping the samples' top bits takes from a sum. */
VH_TABLE uint32_t BIAS = 1U << (15 + VH_RESIZE_BITS);

/* vh_resized_sample of each lane. */
VH_INLINE Words finish(const VhResizePass *pass, Words sums)
{
    const Ints rounded = (Ints)(sums + BIAS + (1U << (pass->shift_down - 1))) >> pass->shift_down;
    const Ints samples = __builtin_elementwise_min(at_least_zero(rounded), (Ints){0} + pass->peak);
    return (Words)samples << pass->shift_up;
}

VH_INLINE Words weigh(Words pairs, Words weights)
{
    return multiply_pairs(pairs ^ FLIP_HALVES, weights);
}

/* For each lane, the samples at first + k and after it. */
VH_INLINE Words gather_pairs(const void *row, const int32_t *first, int k, bool wide)
{
    Words pairs = {0};
    for (int lane = 0; lane < WORD_LANES; lane++) {
        const ptrdiff_t at = (ptrdiff_t)first[lane] + k;
        pairs[lane] = vh_sample(row, at, wide) | (uint32_t)vh_sample(row, at + 1, wide) << 16;
    }
    return pairs;
}

/* The same by a shuffle, where the lanes' samples lie at most two apart. */
#if defined(__AVX512BW__)
enum { CAN_SHUFFLE = true };

VH_INLINE Words shuffle_pairs(const uint16_t *row, const int32_t *first, int k)
{
    const Words offsets = load_words(first) - (uint32_t)*first;
    const Words picks = offsets | (offsets + 1) << 16;
    return (Words)_mm512_permutexvar_epi16((Register)picks, (Register)load_words(row + *first + k));
}
#elif defined(__AVX2__)
enum { CAN_SHUFFLE = true };

VH_INLINE Words shuffle_pairs(const uint16_t *row, const int32_t *first, int k)
{
    const Words firsts = load_words(first);
    const Words offsets = firsts - __builtin_shufflevector(firsts, firsts, 0, 0, 0, 0, 4, 4, 4, 4);
    const Register samples = _mm256_loadu2_m128i((const __m128i_u *)(row + first[4] + k),
                                                 (const __m128i_u *)(row + first[0] + k));
    return (Words)_mm256_shuffle_epi8(samples, (Register)(offsets * 0x02020202 + 0x03020100));
}
#else
enum { CAN_SHUFFLE = false };

VH_INLINE Words shuffle_pairs(const uint16_t *row, const int32_t *first, int k)
{
    return gather_pairs(row, first, k, true);
}
#endif

VH_INLINE void resize_row(VhResizePass pass, int plane, int y, int taps, bool wide, bool shuffles)
{
    typedef uint16_t Narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
    const void *row = vh_resize_source(&pass, plane, y, wide);
    uint16_t *to = vh_resize_target(&pass, plane, y);
    for (int x = 0; x < pass.columns; x += WORD_LANES) {
        const int32_t *first = pass.axis.first + x;
        Words sums = {0};
        for (int k = 0; k < taps; k += 2)
            sums +=
                weigh(shuffles ? shuffle_pairs(row, first, k) : gather_pairs(row, first, k, wide),
                      load_words(vh_resize_weights(pass.axis.weights, taps, x, k)));
        const Narrow samples = __builtin_convertvector(finish(&pass, sums), Narrow);
        __builtin_memcpy(to + x, &samples, sizeof samples);
    }
}

void VH_CPU_NAME(vh_resize_across)(const VhResizePass *pass, int first, int end)
{
    const int taps = pass->axis.taps;
    const bool shuffles = CAN_SHUFFLE && pass->wide && pass->longest_step <= 2;
    for (int p = 0; p < pass->n_planes; p++) {
        for (int y = first; y < end; y++) {
            if (!shuffles)
                resize_row(*pass, p, y, taps, pass->wide, false);
            else if (taps == 2)
                resize_row(*pass, p, y, 2, true, true);
            else if (taps == 4)
                resize_row(*pass, p, y, 4, true, true);
            else if (taps == 12)
                resize_row(*pass, p, y, 12, true, true);
            else
                resize_row(*pass, p, y, taps, true, true);
        }
    }
}

VH_INLINE void mix_rows(VhResizePass pass, int plane, int y, int taps, bool wide)
{
    const int top = pass.axis.first[y], last = pass.from.height - 1;
    uint16_t *restrict to = vh_resize_target(&pass, plane, y);
    for (ptrdiff_t x = 0; x < pass.columns; x += HALF_LANES) {
        Words even = {0}, odd = {0};
        for (int k = 0; k < taps; k += 2) {
            const void *upper = vh_resize_source(&pass, plane, top + k, wide);
            const void *lower = vh_resize_source(&pass, plane, VH_MIN(top + k + 1, last), wide);
            const Words a = (Words)load_samples(upper, x, wide);
            const Words b = (Words)load_samples(lower, x, wide);
            uint32_t weights;
            __builtin_memcpy(&weights, vh_resize_weights(pass.axis.weights, taps, y, k),
                             sizeof weights);
            even += weigh(join_low_halves(a, b), (Words){0} + weights);
            odd += weigh(join_high_halves(a, b), (Words){0} + weights);
        }
        /* The processor does not follow so many rows at once by itself. */
        for (int k = taps; k < taps + 2; k++)
            __builtin_prefetch(
                (const uint8_t *)vh_resize_source(&pass, plane, VH_MIN(top + k, last), wide) +
                    (x << wide),
                0, 2);
        store_words(to + x, join_low_halves(finish(&pass, even), finish(&pass, odd)));
    }
}

void VH_CPU_NAME(vh_resize_down)(const VhResizePass *pass, int first, int end)
{
    const int taps = pass->axis.taps;
    for (int p = 0; p < pass->n_planes; p++) {
        for (int y = first; y < end; y++) {
            if (!pass->wide)
                mix_rows(*pass, p, y, taps, false);
            else if (taps == 4)
                mix_rows(*pass, p, y, 4, true);
            else if (taps == 12)
                mix_rows(*pass, p, y, 12, true);
            else
                mix_rows(*pass, p, y, taps, true);
        }
    }
}
