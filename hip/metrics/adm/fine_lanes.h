/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * For the CPU loop: a row of the fine scale in 16-bit lanes, which hold twice as many positions.
 * The wavelet keeps its details below 23,000.
 */
#ifndef VH_METRICS_ADM_FINE_LANES_H
#define VH_METRICS_ADM_FINE_LANES_H

#include "metrics/adm/part_lanes.h"

/* Up to this masking size, a 15th of it does not overflow in adm_weigh. */
enum { LARGEST_SAFE_SIZE = 15359 };

VH_INLINE Shorts in_all_shorts(int value)
{
    return (Shorts){0} + (int16_t)value;
}

VH_INLINE Halves magnitudes(Shorts values)
{
    return (Halves)__builtin_elementwise_abs(values);
}

VH_INLINE Shorts clamp_shorts(Shorts values, Shorts least, Shorts most)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(values, least), most);
}

/* adm_aligned, by way of adm_screen_angle's test. */
VH_INLINE Shorts are_aligned(Shorts oh, Shorts ov, Shorts th, Shorts tv)
{
    Words sure[2], possible[2];
#pragma unroll
    for (int odd = 0; odd < 2; odd++) {
        Words (*const join)(Words, Words) = odd ? join_high_halves : join_low_halves;
        const Words original = join((Words)oh, (Words)ov);
        const Ints dot = (Ints)multiply_pairs(original, join((Words)th, (Words)tv));
        const Ints cross = (Ints)multiply_pairs(original, join((Words)tv, (Words)-th));
        const Floats along = __builtin_convertvector(dot, Floats);
        const Floats aside = __builtin_elementwise_abs(__builtin_convertvector(cross, Floats));
        sure[odd] = (Words)(aside <= along * ADM_SURE_TANGENT);
        possible[odd] = (Words)(aside <= along * ADM_UNSURE_TANGENT);
    }
    Shorts aligned = (Shorts)blend_halves(sure[0], sure[1]);
    if (__builtin_expect(any_lane((Ints)((sure[0] ^ possible[0]) | (sure[1] ^ possible[1]))),
                         false)) {
        const Shorts unsure = (Shorts)blend_halves(possible[0], possible[1]) & ~aligned;
#pragma nounroll
        for (int lane = 0; lane < HALF_LANES; lane++)
            if (unsure[lane] && adm_aligned(oh[lane], ov[lane], th[lane], tv[lane]))
                aligned[lane] = -1;
    }
    return aligned;
}

/* The 16-bit size from which adm_weigh makes the masks. */
VH_INLINE Halves masking_size(int band, uint32_t weight, Shorts part)
{
    const Shorts top_bit = in_all_shorts(weight > INT16_MAX ? -1 : 0);
    if (band == ADM_DIAGONAL) {
        const Shorts down =
            multiply_high_signed(-part, in_all_shorts((int)weight)) + (-part & top_bit);
        return magnitudes(-down >> 1);
    }
    const Shorts rest = multiply_rounded(part, in_all_shorts((int)weight & INT16_MAX));
    return magnitudes((Shorts)((Halves)rest + (Halves)(part & top_bit)));
}

VH_INLINE void store_widened(uint32_t *to, Halves values, uint32_t factor)
{
    const WideWords words = __builtin_convertvector(values, WideWords) * factor;
    memcpy(to, &words, sizeof words);
}

/* adm_weigh for all bands of one part. Returns the largest masking sizes. */
VH_INLINE Halves weigh_fine(const AdmFormat *format, const Shorts bands[ADM_BANDS], ptrdiff_t x,
                            Part *part, uint32_t *around)
{
    Halves largest = {0}, sizes = {0}, around_rest = {0}, here_rest = {0};
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++) {
        const Halves size = masking_size(band, format->weight[band], bands[band]);
        store_widened(part->size[band] + x, magnitudes(bands[band]),
                      (uint16_t)format->weight[band]);
        largest = __builtin_elementwise_max(largest, size);
        sizes += size;
        around_rest +=
            (Halves)multiply_rounded((Shorts)size, in_all_shorts((ADM_FINE_30TH - 4096) * 8));
        here_rest +=
            (Halves)multiply_rounded((Shorts)size, in_all_shorts((ADM_FINE_15TH - 8192) * 8));
    }
    store_widened(around + x, sizes + around_rest, 1);
    store_widened(part->centre + x, sizes + here_rest - around_rest, 1);
    return largest;
}

/* Restores and weighs a row, with a whole gain limit. False if its details are too large for that.
 */
VH_INLINE bool split_fine(const AdmArgs *args, int count,
                          const int16_t details[ADM_PICTURES][ADM_BANDS][ADM_LINE],
                          Part parts[ADM_PARTS], uint32_t around[ADM_PARTS][ADM_LINE])
{
    const AdmFormat format = args->format;
    const int gain = (int)args->gain.whole;
    const Shorts zero = {0}, more_gain = in_all_shorts(gain - 1),
                 less_room = in_all_shorts(INT16_MAX - INT16_MAX / gain);
    Halves original_bits = {0}, largest = {0};
    for (ptrdiff_t x = 0; x < count; x += HALF_LANES) {
        Shorts o[ADM_BANDS], t[ADM_BANDS], restored[ADM_BANDS], added[ADM_BANDS];
        for (int band = 0; band < ADM_BANDS; band++) {
            o[band] = (Shorts)load_words(details[ADM_REFERENCE][band] + x);
            t[band] = (Shorts)load_words(details[ADM_DISTORTED][band] + x);
        }
        const Shorts aligned =
            are_aligned(o[ADM_HORIZONTAL], o[ADM_VERTICAL], t[ADM_HORIZONTAL], t[ADM_VERTICAL]);
        /* adm_restore_small. An original that fills the room gives a bound beyond any detail. */
        const Shorts factor = 1 + (aligned & more_gain), room = INT16_MAX - (aligned & less_room);
        for (int band = 0; band < ADM_BANDS; band++) {
            const Shorts bound = clamp_shorts(o[band], -room, room) * factor;
            restored[band] = clamp_shorts(t[band], __builtin_elementwise_min(bound, zero),
                                          __builtin_elementwise_max(bound, zero));
            added[band] = t[band] - restored[band];
            original_bits |= magnitudes(o[band]);
        }
#pragma unroll
        for (int which = 0; which < ADM_PARTS; which++) {
            const Shorts *bands = which == ADM_ADDED ? added : restored;
            largest = __builtin_elementwise_max(
                largest, weigh_fine(&format, bands, x, &parts[which], around[which]));
        }
    }
    return __builtin_reduce_or(original_bits) < ADM_SMALL &&
           __builtin_reduce_max(largest) <= LARGEST_SAFE_SIZE;
}

/* The sum of adm_original_cube from `left` to `right`. */
VH_INLINE uint64_t fine_cubes(const int16_t *details, int left, int right)
{
    Longs sum = {0};
    for (int x = left & -HALF_LANES; x < right; x += HALF_LANES) {
        Words both = (Words)magnitudes((Shorts)load_words(details + x));
        if (x < left || x + HALF_LANES > right) {
            const Ints even = x + 2 * lane_numbers();
            both &= blend_halves((Words)is_between(even, left, right),
                                 (Words)is_between(even + 1, left, right));
        }
#pragma unroll
        for (int odd = 0; odd < 2; odd++) {
            const Words size = odd ? both >> 16 : both & 0xffff;
            const Words square = multiply_pairs(size, size);
            sum += multiply_words(square, size, 0) + multiply_words(square, size, 1);
        }
    }
    return __builtin_reduce_add(sum);
}

#endif
