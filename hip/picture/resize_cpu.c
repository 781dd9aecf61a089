/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/integer_lanes.h"
#include "picture/across.h"
#include "picture/converter.h"

enum { STRIP = 512, LONGEST_PIECE = 2048 };

/* Samples are multiplied as signed halves, so they are first lowered by this. */
enum { BIAS = 1 << 15 };

VH_INLINE void read_piece(const void *row, int start, int count, int16_t *restrict piece, bool wide)
{
    for (int x = 0; x < count; x++)
        piece[x] = (int16_t)(vh_sample(row, (ptrdiff_t)start + x, wide) - BIAS);
}

static int piece_length(const VhAxis *axis, int left, int count)
{
    return axis->first[left + count - 1] + axis->taps - axis->first[left];
}

static void resize_row(const VhResizePass *pass, const void *row, uint16_t *restrict to)
{
    const VhResizePass own = *pass;
    int16_t piece[LONGEST_PIECE];
    int32_t sums[STRIP];
    for (int left = 0, count; left < own.columns; left += count) {
        count = VH_MIN(STRIP, own.columns - left);
        while (piece_length(&own.axis, left, count) > LONGEST_PIECE)
            count = VH_ALIGN_UP(count / 2, VH_TAPS_GROUP);
        const int length = piece_length(&own.axis, left, count);
        if (own.wide)
            read_piece(row, own.axis.first[left], length, piece, true);
        else
            read_piece(row, own.axis.first[left], length, piece, false);
        vh_weigh_across(&own.axis, left, count, piece, sums);
        for (int x = 0; x < count; x++)
            to[left + x] = vh_resized_sample(&own, sums[x] + (BIAS << VH_RESIZE_BITS));
    }
}

void VH_CPU_NAME(vh_resize_across)(const VhResizePass *pass, int first, int end)
{
    for (int p = 0; p < pass->n_planes; p++)
        for (int y = first; y < end; y++)
            resize_row(pass, vh_resize_source(pass, p, y, pass->wide),
                       vh_resize_target(pass, p, y));
}

VH_INLINE Words finish(const VhResizePass *pass, Words sums)
{
    Ints samples = (Ints)sums;
    for (int lane = 0; lane < WORD_LANES; lane++)
        samples[lane] = vh_resized_sample(pass, samples[lane]);
    return (Words)samples;
}

/* Two rows at a time. Rows are padded to whole vectors. */
VH_INLINE void mix_rows(VhResizePass pass, int plane, int y, int taps, bool wide)
{
    const int16_t *weights = pass.axis.weights + (ptrdiff_t)y * taps;
    const void *top = vh_resize_source(&pass, plane, pass.axis.first[y], wide);
    uint16_t *to = vh_resize_target(&pass, plane, y);
    const ptrdiff_t stride = pass.from.stride;
    for (ptrdiff_t x = 0; x < pass.columns; x += HALF_LANES) {
        Words even = (Words){0} + (BIAS << VH_RESIZE_BITS), odd = even;
        for (int k = 0; k < taps; k += 2) {
            const bool has_two = k + 1 < taps;
            const Words a = (Words)load_samples(top, x + k * stride, wide) ^ FLIP_HALVES;
            const Words b =
                (Words)load_samples(top, x + (k + has_two) * stride, wide) ^ FLIP_HALVES;
            const uint32_t pair =
                (uint16_t)weights[k] | (has_two ? (uint32_t)weights[k + 1] << 16 : 0);
            even += multiply_pairs(join_low_halves(a, b), (Words){0} + pair);
            odd += multiply_pairs(join_high_halves(a, b), (Words){0} + pair);
        }
        store_words(to + x, join_low_halves(finish(&pass, even), finish(&pass, odd)));
    }
}

void VH_CPU_NAME(vh_resize_down)(const VhResizePass *pass, int first, int end)
{
    for (int p = 0; p < pass->n_planes; p++) {
        for (int y = first; y < end; y++) {
            if (!pass->wide)
                mix_rows(*pass, p, y, pass->axis.taps, false);
            else if (pass->axis.taps == 4)
                mix_rows(*pass, p, y, 4, true);
            else
                mix_rows(*pass, p, y, pass->axis.taps, true);
        }
    }
}
