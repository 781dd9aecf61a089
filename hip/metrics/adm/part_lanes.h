/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the CPU loop: the steps with 64-bit products, which compilers vectorise with many shuffles.
 */
#ifndef VH_METRICS_ADM_PART_LANES_H
#define VH_METRICS_ADM_PART_LANES_H

#include "compute/integer_lanes.h"
#include "metrics/adm/adm.h"
#include "metrics/common/adm/walk.h"

/* A row of the restored or the added details, weighted. */
typedef struct Part {
    uint32_t size[ADM_BANDS][ADM_LINE];
    uint32_t centre[ADM_LINE]; /* what a position masks itself, beyond `around` */
} Part;

/* What the other part masks of a row. */
typedef struct Mask {
    const uint32_t *columns, *centre;
} Mask;

VH_INLINE Ints is_between(Ints x, int left, int right)
{
    return (x >= left) & (x < right);
}

VH_INLINE Words word_magnitudes(Words values)
{
    return (Words)__builtin_elementwise_abs((Ints)values);
}

/* (a * b + start) >> shift, modulo 2^32, for a shift of at most 32. */
VH_INLINE Words scale_words(Words a, Words b, uint64_t start, int shift)
{
    return blend_words((multiply_words(a, b, 0) + start) >> shift, (multiply_words(a, b, 1) + start)
                                                                       << (32 - shift));
}

/* adm_weigh for the scales that are not fine. */
VH_INLINE void weigh_coarse(AdmFormat format, const int32_t bands[ADM_BANDS][ADM_LINE], int count,
                            Part *part, uint32_t *around)
{
    const Words zero = {0};
    const uint64_t minus_half = -((uint64_t)1 << 31);
    for (ptrdiff_t x = 0; x < count; x += WORD_LANES) {
        Words around_sum = zero, here_sum = zero;
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++) {
            const Words detail = load_words(bands[band] + x), weight = zero + format.weight[band];
            const Words size = word_magnitudes(scale_words(detail, weight, adm_half(28), 28) -
                                               ((Words)((Ints)detail >> 31) & weight << 4));
            store_words(part->size[band] + x, size);
            around_sum += scale_words(size, zero + ADM_COARSE_30TH, minus_half, 32);
            here_sum += scale_words(size, zero + ADM_COARSE_15TH, minus_half, 32);
        }
        store_words(around + x, around_sum);
        store_words(part->centre + x, here_sum - around_sum);
    }
}

/* The sum of adm_original_cube from `left` to `right`, for the scales that are not fine. */
VH_INLINE uint64_t coarse_cubes(const AdmFormat *format, const int32_t *details, int left,
                                int right)
{
    const int shift = format->original_cube_shift;
    Longs sum = {0};
    for (int x = left & -WORD_LANES; x < right; x += WORD_LANES) {
        const Words size = word_magnitudes(load_words(details + x) &
                                           (Words)is_between(x + lane_numbers(), left, right));
        const Words square = scale_words(size, size, 0, format->original_square_shift) + 1;
        for (int odd = 0; odd < 2; odd++)
            sum += (multiply_words(square, size, odd) + adm_half(shift)) >> shift;
    }
    return __builtin_reduce_add(sum);
}

/* Few processors shift 64 bits with their sign, so this is added first, and taken from the sum. */
VH_TABLE uint64_t CUBE_BIAS = (uint64_t)1 << 63;

/* adm_visible_cube of each even word and the odd one after it, with their biases. */
VH_INLINE Longs biased_cubes(Words visible, int square_shift, int cube_shift)
{
    Longs sum = {0};
#pragma unroll
    for (int odd = 0; odd < 2; odd++) {
        const Words size = odd ? (Words)((Longs)visible >> 32) : visible;
        const Longs square =
            (multiply_words(size, size, 0) + adm_half(square_shift)) >> square_shift;
        sum += (multiply_signed_by_positive((Words)square, size) +
                (CUBE_BIAS + adm_half(cube_shift))) >>
               cube_shift;
    }
    return sum;
}

/* Stores adm_visible of a row's scored positions, and sums each band's cubes. */
VH_INLINE void sum_visible(bool fine, AdmFormat format, AdmBox scored, const Part *part, Mask mask,
                           int32_t visible[ADM_BANDS][ADM_LINE], uint64_t sums[ADM_BANDS])
{
    Longs cubes[ADM_BANDS] = {0};
    uint64_t n_cubes = 0;
    for (ptrdiff_t x = scored.left & -WORD_LANES; x < scored.right; x += WORD_LANES) {
        const Words masked = load_words(mask.columns + x - 1) + load_words(mask.columns + x) +
                             load_words(mask.columns + x + 1) + load_words(mask.centre + x);
        Ints left_over[ADM_BANDS];
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++) {
            left_over[band] = at_least_zero(
                (Ints)(load_words(part->size[band] + x) - (masked << adm_mask_shift(fine, band))));
            store_words(visible[band] + x, (Words)left_over[band]);
        }
        if (!any_lane((left_over[0] | left_over[1] | left_over[2]) > 0))
            continue;
        if (__builtin_expect(x < scored.left || x + WORD_LANES > scored.right, false)) {
            for (int band = 0; band < ADM_BANDS; band++)
                left_over[band] &= is_between((int)x + lane_numbers(), scored.left, scored.right);
        }
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++)
            cubes[band] += biased_cubes((Words)left_over[band], adm_square_shift(fine, band),
                                        format.cube_shift[band]);
        n_cubes += WORD_LANES;
    }
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] =
            __builtin_reduce_add(cubes[band]) - n_cubes * (CUBE_BIAS >> format.cube_shift[band]);
}

#endif
