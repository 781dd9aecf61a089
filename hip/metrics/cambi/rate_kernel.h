/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI on a GPU: rating, at a cost that hardly grows with the number of levels in a picture. */
#ifndef VH_METRICS_CAMBI_RATE_KERNEL_H
#define VH_METRICS_CAMBI_RATE_KERNEL_H

#include "compute/kernel.h"
#include "metrics/cambi/cambi.h"
#include "metrics/common/registers.h"

/*
 * The counts of a range of levels in the windows of a strip's columns. Those of the first column
 * are kept as they are, and the others as the step from their left neighbour: a pixel that enters
 * or leaves the windows changes at most two entries, and a count is a short dot product. A step has
 * BITS bits and is offset by half their range.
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
 * The pixels that a thread handles as the window moves to each of a few rows. There is room for so
 * few blocks that only loading this far ahead hides the wait.
 */
template <int LOADS> struct Batch {
    static constexpr int ROWS = LOADS > 5 ? 2 : 4;
    uint32_t entering[ROWS][LOADS], leaving[ROWS][LOADS], own[ROWS];
};

/* Places beyond the picture get its edge. */
template <int LOADS> VH_DEVICE Batch<LOADS> load_batch(const Strip &strip, int first)
{
    const auto load = [&](int y, int x) -> uint32_t {
        const unsigned row = vh_clamp(y, 0, strip.height - 1) * strip.stride;
        return strip.pixels[row + vh_clamp(x, 0, strip.width - 1)];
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

/* A batch that has arrived. Each change has a pixel that enters, and above it one that leaves. */
template <int LOADS> struct Changes {
    static constexpr int ROWS = Batch<LOADS>::ROWS;
    uint32_t at[ROWS][LOADS], own[ROWS];
};

template <int LOADS> VH_DEVICE Changes<LOADS> changes_of(const Batch<LOADS> &batch)
{
    Changes<LOADS> changes;
#pragma unroll
    for (int row = 0; row < batch.ROWS; row++) {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            changes.at[row][i] =
                vh_pick_bytes(batch.entering[row][i], batch.leaving[row][i], 0x5410);
        changes.own[row] = batch.own[row];
    }
    return changes;
}

/* Whether any thread has a marked pixel. */
template <int LOADS> VH_DEVICE bool has_marks(const Changes<LOADS> &changes)
{
    uint32_t all = 0;
#pragma unroll
    for (int row = 0; row < changes.ROWS; row++) {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            all |= changes.at[row][i];
        all |= changes.own[row];
    }
    return vh_group_sum((all | all >> 16) & CAMBI_MARK);
}

/* Moving the rows along keeps them in registers. */
template <int LOADS> VH_DEVICE void drop_first_row(Changes<LOADS> &changes)
{
#pragma unroll
    for (int row = 0; row + 1 < changes.ROWS; row++) {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            changes.at[row][i] = changes.at[row + 1][i];
        changes.own[row] = changes.own[row + 1];
    }
}

/* Moves the windows to row y, whose changes come first. `darkest` is the pixel for level 0. */
template <int BITS, int LOADS>
VH_DEVICE void count_row(WindowCounts<BITS> &counts, const Strip &strip,
                         const Changes<LOADS> &changes, int y, unsigned darkest)
{
    const int window = 2 * strip.radius + 1;
    const bool enters = y + strip.radius < strip.height;
    const bool leaves = y > strip.top && y > strip.radius;
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        const int place = in_loop<LOADS>((int)threadIdx.x) + i * CAMBI_RATE_THREADS;
        const unsigned x = in_loop<LOADS>(strip.x) - strip.radius + i * CAMBI_RATE_THREADS;
        const uint32_t entering = enters ? changes.at[0][i] & 0xffff : 0;
        const uint32_t leaving = leaves ? changes.at[0][i] >> 16 : 0;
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

/* From `first` to `last`. It is empty if those are the other way round. */
struct Range {
    int first = INT32_MAX, last = -1;
};

VH_DEVICE Range joined(Range a, Range b)
{
    return {VH_MIN(a.first, b.first), VH_MAX(a.last, b.last)};
}

VH_DEVICE Range of_all_threads(Range range)
{
#pragma unroll
    for (unsigned step = 1; step < VH_GROUP; step *= 2)
        range = joined(range, vh_group_read(range, vh_group_lane() ^ step));
    return vh_group_read(range, 0); /* from one lane, so the compiler knows that all are equal */
}

/* Where a strip has marked pixels at whose levels a contrast may be visible. */
struct Candidates {
    Range rows, pixels;
};

/* Also sets all of the strip's values to 0. */
template <int COLUMNS>
VH_DEVICE Candidates find_candidates(const CambiConstants &constants, const Strip &strip,
                                     float *values)
{
    constexpr int ROWS = 8;
    const unsigned lowest = CAMBI_MARK + constants.lowest;
    const unsigned count = strip.x < strip.width ? constants.highest - constants.lowest + 1 : 0;
    Candidates own;
#pragma unroll 1
    for (int top = strip.top; top < strip.end && (int)threadIdx.x < COLUMNS; top += ROWS) {
        int pixels[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            pixels[i] = strip.pixels[VH_MIN(top + i, strip.end - 1) * strip.stride + strip.x];
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            const int y = VH_MIN(top + i, strip.end - 1);
            values[y * strip.stride] = 0;
            if (pixels[i] - lowest < count)
                own = {joined(own.rows, {y, y}), joined(own.pixels, {pixels[i], pixels[i]})};
        }
    }
    return {of_all_threads(own.rows), of_all_threads(own.pixels)};
}

/* Moves down a strip, and rates the pixels from `lowest` up to as many as the counts reach. */
template <int BITS, int LOADS>
VH_DEVICE void rate_levels(const CambiConstants &constants, WindowCounts<BITS> &counts,
                           const Strip &strip, unsigned lowest, float *values)
{
    constexpr int ROWS = Batch<LOADS>::ROWS;
    const unsigned darkest = lowest - constants.reach;
    const unsigned count = CAMBI_RATE_LEVELS - 2 * constants.reach;
    const bool rates = (int)threadIdx.x < counts.COLUMNS && strip.x < strip.width;
    const CountReader reader = count_reader<BITS>((int)threadIdx.x);
    int first = VH_MAX(strip.top - strip.radius, 0) - strip.radius;
    Batch<LOADS> next = load_batch<LOADS>(strip, first);
    clear(counts);
    __syncthreads();
    for (; first < strip.end; first += ROWS) {
        Changes<LOADS> changes = changes_of(next);
        const bool is_marked = has_marks(changes);
        next = load_batch<LOADS>(strip, first + ROWS);
        if (!is_marked)
            continue;
#pragma unroll 1
        for (int y = first; y < VH_MIN(first + ROWS, strip.end); y++, drop_first_row(changes)) {
            const uint32_t own = y >= strip.top && rates ? changes.own[0] : 0;
            const uint32_t visible = own - lowest < count ? constants.visible[own - CAMBI_MARK] : 0;
            count_row(counts, strip, changes, y, darkest);
            if (y < strip.top)
                continue;
            __syncthreads();
            if (visible)
                values[y * strip.stride] =
                    rate_pixel(constants, counts, reader, (int)(own - darkest), visible);
            __syncthreads();
        }
    }
}

/* A block takes a strip. Few strips have candidates of more levels than the counts hold. */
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
    const int top = block / across * view.rate_rows;
    Strip strip = {args.pixels + scale.start,
                   scale.width,
                   scale.height,
                   scale.stride,
                   block % across * COLUMNS + (int)threadIdx.x,
                   top,
                   VH_MIN(top + view.rate_rows, scale.height),
                   view.window / 2,
                   view.window + COLUMNS - 1};
    float *values = args.values + scale.start + strip.x;
    const Candidates candidates = find_candidates<COLUMNS>(constants, strip, values);
    strip.top = candidates.rows.first;
    strip.end = candidates.rows.last + 1;
#pragma unroll 1
    for (int lowest = candidates.pixels.first; lowest <= candidates.pixels.last;
         lowest += CAMBI_RATE_LEVELS - 2 * constants.reach) {
        strip.x = vh_right_now(strip.x); /* what follows from it would be kept for the next pass */
        rate_levels<BITS, LOADS>(constants, counts, strip, lowest, values);
    }
}

#endif
