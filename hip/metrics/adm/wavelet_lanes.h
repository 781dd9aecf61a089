/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the CPU loop: adm_down and adm_across on vectors, which weigh two 16-bit neighbours at once.
 */
#ifndef VH_METRICS_ADM_WAVELET_LANES_H
#define VH_METRICS_ADM_WAVELET_LANES_H

#include "compute/integer_lanes.h"
#include "metrics/adm/adm.h"
#include "metrics/common/adm/walk.h"

/* A source row after the first pass. Only 32-bit values have a lower half, which is centred. */
typedef struct Filtered {
    int16_t upper[ADM_SOURCE_LINE + HALF_LANES], lower[ADM_SOURCE_LINE + HALF_LANES];
} Filtered;

/* In each lane, the values under taps 0 and 1, and those under taps 2 and 3. */
typedef struct Taps {
    Words first, second;
} Taps;

VH_INLINE Words filter_taps(bool high, Taps taps, uint32_t bias)
{
    return weigh_halves(taps.first, adm_tap(high, 0), adm_tap(high, 1)) +
           weigh_halves(taps.second, adm_tap(high, 2), adm_tap(high, 3)) + bias;
}

/* adm_filter_wide */
VH_INLINE Words filter_wide_taps(bool high, Taps upper, Taps lower, int shift)
{
    return (filter_taps(high, upper, high ? 0 : ADM_LOW_GAIN / 2) << (16 - shift)) +
           (Words)((Ints)filter_taps(high, lower, adm_half(shift)) >> shift);
}

VH_INLINE Taps low_halves(const Words rows[ADM_TAPS], uint32_t flip)
{
    return (Taps){join_low_halves(rows[0], rows[1]) ^ flip,
                  join_low_halves(rows[2], rows[3]) ^ flip};
}

VH_INLINE Taps high_halves(const Words rows[ADM_TAPS], uint32_t flip)
{
    return (Taps){join_high_halves(rows[0], rows[1]) ^ flip,
                  join_high_halves(rows[2], rows[3]) ^ flip};
}

/* Stores the high halves of two vectors' words, one vector after the other. */
VH_INLINE void store_high_halves(void *to, const Words vectors[2])
{
    WideInts both;
    memcpy(&both, vectors, sizeof both);
    store_words(to, (Words) __builtin_convertvector(both >> 16, Shorts));
}

/* From 8 or 16 bits, as the even and the odd columns. `x` counts from the span's first. */
VH_INLINE void filter_halves_down(AdmSource source, const AdmSpan *span, int depth, ptrdiff_t x,
                                  Filtered lines[2])
{
    Words rows[ADM_TAPS];
    for (int tap = 0; tap < ADM_TAPS; tap++)
        rows[tap] = (Words)load_samples(span->rows[tap], x, source != ADM_FROM_8_BITS);
    const uint32_t flip = source == ADM_FROM_16_BITS ? FLIP_HALVES : 0;
#pragma unroll
    for (int high = 0; high < 2; high++) {
        const uint32_t flipped_away = flip && !high ? (uint32_t)ADM_LOW_GAIN << 15 : 0;
        const uint32_t bias =
            adm_is_fine(source) ? adm_picture_bias(high, depth) + flipped_away : 0;
        const Words even = filter_taps(high, low_halves(rows, flip), bias);
        const Words odd = filter_taps(high, high_halves(rows, flip), bias);
        const ptrdiff_t at = span->first + x;
        if (adm_is_fine(source)) {
            store_words(lines[high].upper + at, blend_halves(even >> depth, odd << (16 - depth)));
        } else {
            store_words(lines[high].upper + at, join_high_halves(even, odd));
            store_words(lines[high].lower + at, join_low_halves(even, odd) ^ FLIP_HALVES);
        }
    }
}

VH_INLINE void filter_words_down(const AdmSpan *span, ptrdiff_t x, Filtered lines[2])
{
    Words upper[2][2], lower[2][2];
#pragma unroll
    for (ptrdiff_t i = 0; i < 2; i++) {
        Words rows[ADM_TAPS];
        for (int tap = 0; tap < ADM_TAPS; tap++)
            rows[tap] = load_words((const int32_t *)span->rows[tap] + x + i * WORD_LANES);
        for (int high = 0; high < 2; high++) {
            upper[high][i] =
                filter_wide_taps(high, high_halves(rows, 0), low_halves(rows, FLIP_HALVES), 16);
            lower[high][i] = (upper[high][i] ^ FLIP_HALVES) << 16;
        }
    }
    for (int high = 0; high < 2; high++) {
        store_high_halves(lines[high].upper + span->first + x, upper[high]);
        store_high_halves(lines[high].lower + span->first + x, lower[high]);
    }
}

/* Also clears what the last vector made of the garbage beyond the span. */
VH_INLINE void fill_ends(const AdmSpan *span, int16_t *line)
{
    adm_fill_span(span, line, sizeof *line);
    store_words(line + span->size, (Words){0});
}

VH_INLINE int sample_size(AdmSource source)
{
    return source == ADM_FROM_COARSE ? 4 : (source == ADM_FROM_8_BITS ? 1 : 2);
}

/* Into the low line and the high one. It fetches the two new rows of the span `below` meanwhile. */
VH_INLINE void filter_down(AdmSource source, AdmSpan span, AdmSpan below, int depth,
                           Filtered lines[2])
{
    for (ptrdiff_t x = 0; x < span.last - span.first; x += HALF_LANES) {
        for (int tap = 2; tap < ADM_TAPS; tap++)
            __builtin_prefetch((const char *)below.rows[tap] + x * sample_size(source));
        if (source == ADM_FROM_COARSE)
            filter_words_down(&span, x, lines);
        else
            filter_halves_down(source, &span, source == ADM_FROM_8_BITS ? 8 : depth, x, lines);
    }
    for (int high = 0; high < 2; high++) {
        fill_ends(&span, lines[high].upper);
        if (!adm_is_fine(source))
            fill_ends(&span, lines[high].lower);
    }
}

VH_INLINE Taps taps_along(const int16_t *line, ptrdiff_t x)
{
    return (Taps){load_words(line + 2 * x), load_words(line + 2 * x + 2)};
}

/* Fine bands get 16 bits a position, and the others 32. */
VH_INLINE void filter_across(bool fine, int shift, int count, const Filtered *line, void *low_band,
                             void *high_band)
{
    void *const bands[2] = {low_band, high_band};
    for (ptrdiff_t x = 0; fine && x < count; x += HALF_LANES) {
        const Taps left = taps_along(line->upper, x),
                   right = taps_along(line->upper, x + WORD_LANES);
#pragma unroll
        for (int high = 0; high < 2; high++) {
            const Words sums[2] = {filter_taps(high, left, adm_half(16)),
                                   filter_taps(high, right, adm_half(16))};
            store_high_halves((int16_t *)bands[high] + x, sums);
        }
    }
    for (ptrdiff_t x = 0; !fine && x < count; x += WORD_LANES) {
        const Taps upper = taps_along(line->upper, x), lower = taps_along(line->lower, x);
#pragma unroll
        for (int high = 0; high < 2; high++)
            store_words((int32_t *)bands[high] + x, filter_wide_taps(high, upper, lower, shift));
    }
}

#endif
