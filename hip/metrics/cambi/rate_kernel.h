/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI on a GPU: rating, at a cost that does not grow with the number of levels in a picture. */
#ifndef VH_METRICS_CAMBI_RATE_KERNEL_H
#define VH_METRICS_CAMBI_RATE_KERNEL_H

#include "compute/kernel.h"
#include "metrics/cambi/cambi.h"

/*
 * The counts of every level in the windows of a strip's columns. Those of the first column are kept
 * as they are, and the others as the step from their left neighbour: a pixel that enters or leaves
 * the windows changes at most two entries, and a count is a short dot product. A step has BITS bits
 * and is offset by half their range.
 */
template <int BITS> struct WindowCounts {
    static constexpr int WORDS = 8, PER_WORD = 32 / BITS, COLUMNS = WORDS * PER_WORD;
    static constexpr uint32_t OFFSET = 1U << (BITS - 1);
    VhVector<uint32_t, 4> steps[2][CAMBI_RATE_LEVELS];
    VhVector<uint32_t, 2> first[CAMBI_RATE_LEVELS]; /* pixels that entered, and that left */
};

/* `place` counts from the left edge of the first column's window. */
template <int BITS>
VH_DEVICE void count_pixel(WindowCounts<BITS> &counts, unsigned level, int place, int window,
                           bool leaves)
{
    using Counts = WindowCounts<BITS>;
    if (level >= CAMBI_RATE_LEVELS)
        return;
    const auto add_step = [&](unsigned column, bool down) {
        const unsigned word = column / Counts::PER_WORD;
        const uint32_t one = 1U << column % Counts::PER_WORD * BITS;
        vh_atomic_add(&counts.steps[word / 4][level].at[word % 4], down ? -one : one);
    };
    if (place < window)
        vh_atomic_add(&counts.first[level].at[leaves], 1U);
    else
        add_step(place - window + 1, leaves);
    if (place + 1 < Counts::COLUMNS)
        add_step(place + 1, !leaves);
}

/* What one column needs to read its counts. */
struct CountReader {
    uint32_t picks[8]; /* a byte of 1 for each step up to its own */
    uint32_t offsets;
};

template <int BITS> VH_DEVICE CountReader count_reader(int column)
{
    using Counts = WindowCounts<BITS>;
    CountReader reader = {{}, (column + 1) * Counts::OFFSET};
#pragma unroll
    for (int word = 0; word < Counts::WORDS; word++) {
        const int picked = vh_clamp(column + 1 - word * Counts::PER_WORD, 0, Counts::PER_WORD);
        reader.picks[word] = picked ? 0x01010101U >> 8 * (4 - picked) : 0;
    }
    return reader;
}

template <int BITS>
VH_DEVICE int read_count(const WindowCounts<BITS> &counts, const CountReader &reader, int level)
{
    const VhVector<uint32_t, 2> first = counts.first[level];
    uint32_t count = first.at[0] - first.at[1] - reader.offsets;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const VhVector<uint32_t, 4> steps = counts.steps[half][level];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const uint32_t picks = reader.picks[4 * half + i];
            count = BITS == 8 ? vh_add_picked_bytes(steps.at[i], picks, count)
                              : vh_add_picked_halves(steps.at[i], picks, count);
        }
    }
    return (int)count;
}

template <int BITS>
VH_DEVICE float rate_pixel(const CambiConstants &constants, const WindowCounts<BITS> &counts,
                           const CountReader &reader, int level, uint32_t visible)
{
    const int own = read_count(counts, reader, level);
    float best = 0;
    /* Four contrasts at a time, with no branch between them, so that their loads overlap. */
    for (int done = 0; visible; done += 4, visible >>= 4) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const int contrast = done + i + 1;
            const float weight = constants.weights[contrast - 1] * (float)(visible >> i & 1);
            const float value = cambi_value(constants.reciprocals, weight, own,
                                            read_count(counts, reader, level - contrast),
                                            read_count(counts, reader, level + contrast));
            best = VH_MAX(value, best);
        }
    }
    return best;
}

/* The scale in whose range a block lies. */
VH_DEVICE int scale_of_block(const CambiView &view, int CambiScale::*first_block)
{
    int index = 0;
#pragma unroll
    for (int i = 1; i < CAMBI_SCALES; i++)
        index += (int)blockIdx.x >= view.scales[i].*first_block;
    return index;
}

/* The pixels that a thread handles when the window moves to a row. 0 stands for none. */
template <int LOADS> struct RowPixels {
    uint32_t entering[LOADS], leaving[LOADS], own;
};

struct Strip {
    const uint16_t *pixels; /* of the scale */
    int width, height, stride;
    int x, top, end; /* this thread's column, and the rows to rate */
    int radius, span;
};

/* The widest window has too many conditions on a thread's column to keep them from row to row. */
template <int LOADS> VH_DEVICE int in_loop(int column)
{
    return LOADS > 5 ? vh_opaque(column) : column;
}

template <int LOADS> VH_DEVICE RowPixels<LOADS> load_row(const Strip &strip, int y)
{
    const auto load = [&](bool wanted, int row, int x) -> uint32_t {
        return wanted && x >= 0 && x < strip.width ? strip.pixels[row * strip.stride + x] : 0;
    };
    const int in = y + strip.radius;
    const int out = y - strip.radius - 1;
    const int thread = in_loop<LOADS>((int)threadIdx.x), own_x = in_loop<LOADS>(strip.x);
    RowPixels<LOADS> row;
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        const bool covered = thread + i * CAMBI_RATE_THREADS < strip.span;
        const int x = own_x - strip.radius + i * CAMBI_RATE_THREADS;
        row.entering[i] = load(covered && in < strip.height, in, x);
        row.leaving[i] = load(covered && y > strip.top && out >= 0, out, x);
    }
    row.own = load(y >= strip.top && y < strip.end, y, strip.x);
    return row;
}

template <int BITS> VH_DEVICE void clear(WindowCounts<BITS> &counts)
{
    constexpr uint32_t ZEROS = BITS == 8 ? 0x80808080 : 0x80008000;
    for (int level = (int)threadIdx.x; level < CAMBI_RATE_LEVELS; level += CAMBI_RATE_THREADS) {
        counts.steps[0][level] = counts.steps[1][level] = {{ZEROS, ZEROS, ZEROS, ZEROS}};
        counts.first[level] = {};
    }
}

/* A block moves down a strip, and rates the pixels whose levels are in slice blockIdx.y. */
template <int MAX_WINDOW> VH_DEVICE void rate(const CambiArgs &args)
{
    constexpr int BITS = MAX_WINDOW < 128 ? 8 : 16;
    constexpr int COLUMNS = WindowCounts<BITS>::COLUMNS;
    constexpr int LOADS = VH_DIV_UP(MAX_WINDOW + COLUMNS - 1, CAMBI_RATE_THREADS);
    __shared__ WindowCounts<BITS> counts;
    const CambiConstants &constants = *args.constants;
    const CambiView &view = *args.view;
    const CambiScale scale = view.scales[scale_of_block(view, &CambiScale::first_rate_block)];
    const int block = (int)blockIdx.x - scale.first_rate_block;
    const int across = scale.stride / COLUMNS;
    const int column = (int)threadIdx.x;
    const int window = view.window;
    const int top = block / across * view.rate_rows;
    const Strip strip = {args.pixels + scale.start,
                         scale.width,
                         scale.height,
                         scale.stride,
                         block % across * COLUMNS + column,
                         top,
                         VH_MIN(top + view.rate_rows, scale.height),
                         window / 2,
                         window + COLUMNS - 1};
    const unsigned reach = constants.reach;
    const unsigned slice = CAMBI_RATE_LEVELS - 2 * reach;
    const unsigned darkest = CAMBI_MARK + constants.lowest - reach + blockIdx.y * slice;
    const CountReader reader = count_reader<BITS>(column);

    int y = VH_MAX(top - strip.radius, 0) - strip.radius;
    RowPixels<LOADS> next = load_row<LOADS>(strip, y);
    clear(counts);
    __syncthreads();
    for (; y < strip.end; y++) {
        const RowPixels<LOADS> row = next;
        next = load_row<LOADS>(strip, y + 1);
        const uint32_t visible =
            row.own >= CAMBI_MARK ? constants.visible[row.own - CAMBI_MARK] : 0;
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            if (row.entering[i] == row.leaving[i])
                continue;
            const int place = in_loop<LOADS>(column) + i * CAMBI_RATE_THREADS;
            count_pixel(counts, row.entering[i] - darkest, place, window, false);
            count_pixel(counts, row.leaving[i] - darkest, place, window, true);
        }
        if (y < top)
            continue;
        __syncthreads();
        const unsigned level = row.own - darkest;
        if (column < COLUMNS && (visible ? level - reach < slice : blockIdx.y == 0))
            args.values[scale.start + y * scale.stride + strip.x] =
                visible ? rate_pixel(constants, counts, reader, (int)level, visible) : 0;
        __syncthreads();
    }
}

#endif
