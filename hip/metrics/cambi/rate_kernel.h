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

/*
 * The pixels that a thread handles as the window moves to each of a few rows. Shared memory has
 * room for so few blocks that only loading this far ahead hides the wait.
 */
template <int LOADS> struct Batch {
    static constexpr int ROWS = LOADS > 5 ? 2 : 4;
    uint32_t entering[ROWS][LOADS], leaving[ROWS][LOADS], own[ROWS];
};

/* Places beyond the picture get its edge. */
template <int LOADS> VH_DEVICE Batch<LOADS> load_batch(const Strip &strip, int first)
{
    const auto load = [&](int y, int x) -> uint32_t {
        const uint16_t *row = strip.pixels + vh_clamp(y, 0, strip.height - 1) * strip.stride;
        return row[(unsigned)vh_clamp(x, 0, strip.width - 1)];
    };
    Batch<LOADS> batch;
#pragma unroll
    for (int row = 0; row < batch.ROWS; row++) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            const int x = strip.x - strip.radius + i * CAMBI_RATE_THREADS;
            batch.entering[row][i] = load(first + row + strip.radius, x);
            batch.leaving[row][i] = load(first + row - strip.radius - 1, x);
        }
        batch.own[row] = load(first + row, strip.x);
    }
    return batch;
}

/* Whether any thread's batch has a marked pixel. */
template <int LOADS> VH_DEVICE bool has_marks(const Batch<LOADS> &batch)
{
    uint32_t all = 0;
#pragma unroll
    for (int row = 0; row < batch.ROWS; row++) {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            all |= batch.entering[row][i] | batch.leaving[row][i];
        all |= batch.own[row];
    }
    return vh_group_sum(all & CAMBI_MARK);
}

/* Moving the rows along keeps them in registers. */
template <int LOADS> VH_DEVICE void drop_first_row(Batch<LOADS> &batch)
{
#pragma unroll
    for (int row = 0; row + 1 < batch.ROWS; row++) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            batch.entering[row][i] = batch.entering[row + 1][i];
            batch.leaving[row][i] = batch.leaving[row + 1][i];
        }
        batch.own[row] = batch.own[row + 1];
    }
}

/* Moves the windows to row y, which is the batch's first. `darkest` is the pixel for level 0. */
template <int BITS, int LOADS>
VH_DEVICE void count_row(WindowCounts<BITS> &counts, const Strip &strip, const Batch<LOADS> &batch,
                         int y, unsigned darkest)
{
    const int window = 2 * strip.radius + 1;
    const bool enters = y + strip.radius < strip.height;
    const bool leaves = y > strip.top && y > strip.radius;
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        const int place = in_loop<LOADS>((int)threadIdx.x) + i * CAMBI_RATE_THREADS;
        const unsigned x = in_loop<LOADS>(strip.x) - strip.radius + i * CAMBI_RATE_THREADS;
        const uint32_t entering = enters ? batch.entering[0][i] : 0;
        const uint32_t leaving = leaves ? batch.leaving[0][i] : 0;
        if (entering == leaving || (entering | leaving) < CAMBI_MARK || place >= strip.span ||
            x >= (unsigned)strip.width)
            continue;
        count_pixel(counts, entering - darkest, place, window, false);
        count_pixel(counts, leaving - darkest, place, window, true);
    }
}

template <int BITS> VH_DEVICE void clear(WindowCounts<BITS> &counts)
{
    constexpr uint32_t ZEROS = BITS == 8 ? 0x80808080 : 0x80008000;
    for (int level = (int)threadIdx.x; level < CAMBI_RATE_LEVELS; level += CAMBI_RATE_THREADS) {
        counts.steps[0][level] = counts.steps[1][level] = {{ZEROS, ZEROS, ZEROS, ZEROS}};
        counts.first[level] = {};
    }
}

/* For rows with no marked pixel. The first slice's block writes for all. */
template <int ROWS, int COLUMNS>
VH_DEVICE void rate_as_zero(const Strip &strip, int first, float *values)
{
#pragma unroll
    for (int y = first; y < first + ROWS; y++)
        if (y >= strip.top && y < strip.end && (int)threadIdx.x < COLUMNS && blockIdx.y == 0)
            values[y * strip.stride] = 0;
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

    constexpr int ROWS = Batch<LOADS>::ROWS;
    float *values = args.values + scale.start + strip.x;
    int first = VH_MAX(top - strip.radius, 0) - strip.radius;
    Batch<LOADS> next = load_batch<LOADS>(strip, first);
    clear(counts);
    __syncthreads();
    for (; first < strip.end; first += ROWS) {
        Batch<LOADS> batch = next;
        const bool is_marked = has_marks(batch);
        next = load_batch<LOADS>(strip, first + ROWS);
        if (!is_marked) {
            rate_as_zero<ROWS, COLUMNS>(strip, first, values);
            continue;
        }
#pragma unroll 1
        for (int y = first; y < VH_MIN(first + ROWS, strip.end); y++, drop_first_row(batch)) {
            const uint32_t own = y >= top && strip.x < strip.width ? batch.own[0] : 0;
            const uint32_t visible = own >= CAMBI_MARK ? constants.visible[own - CAMBI_MARK] : 0;
            count_row(counts, strip, batch, y, darkest);
            if (y < top)
                continue;
            __syncthreads();
            const unsigned level = own - darkest;
            if (column < COLUMNS && (visible ? level - reach < slice : blockIdx.y == 0))
                values[y * scale.stride] =
                    visible ? rate_pixel(constants, counts, reader, (int)level, visible) : 0;
            __syncthreads();
        }
    }
}

#endif
