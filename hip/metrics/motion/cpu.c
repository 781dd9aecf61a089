/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/integer_lanes.h"
#include "metrics/motion/state.h"

enum { BAND_ROWS = 64 };

/* Up to this depth, the sum of two differences fits 16 bits. */
enum { SHORT_DEPTH = 14 };

static void blur_columns(const MotionArgs *args, int y, int *restrict blurred)
{
    const void *earlier[MOTION_TAPS];
    const void *current[MOTION_TAPS];
    for (int tap = 0; tap < MOTION_TAPS; tap++) {
        const int row = vh_mirror(y + tap - MOTION_RADIUS, args->current.height);
        earlier[tap] = vh_row(args->earlier, row, true);
        current[tap] = vh_row(args->current, row, true);
    }
    const int width = args->current.width;
    const int depth = args->depth;
    for (int x = 0; x < width; x++) {
        int d[MOTION_TAPS];
        for (int tap = 0; tap < MOTION_TAPS; tap++)
            d[tap] = vh_sample(earlier[tap], x, true) - vh_sample(current[tap], x, true);
        blurred[x] = motion_blur(d[0] + d[4], d[1] + d[3], d[2], depth);
    }
}

static uint32_t row_sum(int *row, int width)
{
    for (int i = 1; i <= MOTION_RADIUS; i++) {
        row[-i] = row[vh_mirror(-i, width)];
        row[width - 1 + i] = row[vh_mirror(width - 1 + i, width)];
    }
    uint32_t sum = 0;
    for (int x = 0; x < width; x++)
        sum += motion_magnitude(row + x);
    return sum;
}

static void add_deep_band(void *context, int band, void *local)
{
    const MotionArgs *args = context;
    int *row = (int *)local + MOTION_RADIUS;
    const int end = VH_MIN((band + 1) * BAND_ROWS, args->current.height);
    uint64_t sum = 0;
    for (int y = band * BAND_ROWS; y < end; y++) {
        blur_columns(args, y, row);
        sum += row_sum(row, args->current.width);
    }
    __atomic_fetch_add(args->sum, sum, __ATOMIC_RELAXED);
}

/* The line starts MOTION_RADIUS columns left of the picture. */
VH_INLINE void subtract_row(const MotionArgs *args, int y, int16_t *line, bool wide)
{
    const int width = args->current.width, height = args->current.height;
    const void *earlier = vh_row(args->earlier, vh_mirror(y, height), wide);
    const void *current = vh_row(args->current, vh_mirror(y, height), wide);
    const char *next_earlier = vh_row(args->earlier, vh_mirror(y + 1, height), wide);
    const char *next_current = vh_row(args->current, vh_mirror(y + 1, height), wide);
    for (ptrdiff_t x = -MOTION_RADIUS; x < width + MOTION_RADIUS; x += HALF_LANES) {
        __builtin_prefetch(next_earlier + x * (1 + wide));
        __builtin_prefetch(next_current + x * (1 + wide));
        store_words(line + MOTION_RADIUS + x,
                    (Words)(load_samples(earlier, x, wide) - load_samples(current, x, wide)));
    }
    int16_t *row = line + MOTION_RADIUS;
    for (int i = 1; i <= MOTION_RADIUS; i++) {
        row[-i] = row[vh_mirror(-i, width)];
        row[width - 1 + i] = row[vh_mirror(width - 1 + i, width)];
    }
}

/* motion_blur down the columns of five lines. */
VH_INLINE void blur_lines(int16_t *const lines[MOTION_TAPS], int count, int depth,
                          int *restrict even, int *restrict odd)
{
    const uint32_t half = 1U << (depth - 1);
    for (ptrdiff_t x = 0; 2 * x < count; x += WORD_LANES) {
        Halves d[MOTION_TAPS];
        for (int tap = 0; tap < MOTION_TAPS; tap++)
            d[tap] = (Halves)load_words(lines[tap] + 2 * x);
        const Words outer = (Words)(d[0] + d[4]), inner = (Words)(d[1] + d[3]);
        const Words even_sum =
            weigh_halves(join_low_halves(outer, inner), MOTION_OUTER, MOTION_INNER) +
            weigh_halves((Words)d[2], MOTION_CENTRE, 0);
        const Words odd_sum =
            weigh_halves(join_high_halves(outer, inner), MOTION_OUTER, MOTION_INNER) +
            weigh_halves((Words)d[2], 0, MOTION_CENTRE);
        store_words(even + x, (Words)((Ints)(even_sum + half) >> depth));
        store_words(odd + x, (Words)((Ints)(odd_sum + half) >> depth));
    }
}

/* Out of line, or the compiler would shuffle neighbours together instead of loading them. */
static __attribute__((noinline)) uint32_t sum_magnitudes(const int *const taps[MOTION_TAPS],
                                                         int count)
{
    uint32_t sum = 0;
    for (int x = 0; x < count; x++) {
        const int neighbours[MOTION_TAPS] = {taps[0][x], taps[1][x], taps[2][x], taps[3][x],
                                             taps[4][x]};
        sum += motion_magnitude(neighbours + MOTION_RADIUS);
    }
    return sum;
}

/* Keeps the differences of the last five rows, so that each is taken once. */
VH_INLINE void add_band(const MotionArgs *args, int band, void *local, bool wide)
{
    const int width = args->current.width, top = band * BAND_ROWS;
    const int end = VH_MIN(top + BAND_ROWS, args->current.height);
    const ptrdiff_t pitch = motion_line_pitch(width);
    int *even = local, *odd = even + pitch / 2;
    const int *const columns[MOTION_TAPS + 1] = {even, odd, even + 1, odd + 1, even + 2, odd + 2};
    int16_t *ring = (int16_t *)(even + pitch);
    uint64_t sum = 0;
    for (int y = top - 2 * MOTION_RADIUS; y < end; y++) {
        int16_t *lines[MOTION_TAPS];
        for (int tap = 0; tap < MOTION_TAPS; tap++)
            lines[tap] = ring + (y + MOTION_TAPS + tap) % MOTION_TAPS * pitch;
        subtract_row(args, y + MOTION_RADIUS, lines[MOTION_TAPS - 1], wide);
        if (y < top)
            continue;
        blur_lines(lines, width + 2 * MOTION_RADIUS, wide ? args->depth : 8, even, odd);
        sum += sum_magnitudes(columns, (width + 1) / 2) + sum_magnitudes(columns + 1, width / 2);
    }
    __atomic_fetch_add(args->sum, sum, __ATOMIC_RELAXED);
}

static void add_narrow_band(void *args, int band, void *local)
{
    add_band(args, band, local, false);
}

static void add_wide_band(void *args, int band, void *local)
{
    add_band(args, band, local, true);
}

void VH_CPU_NAME(vh_motion_cpu)(const void *state, const VhJob *job)
{
    MotionArgs args;
    if (!motion_args(state, job, &args))
        return;
    VhTask *wide_task = args.depth > SHORT_DEPTH ? add_deep_band : add_wide_band;
    vh_parallel_for(job, VH_DIV_UP(args.current.height, BAND_ROWS),
                    args.depth > 8 ? wide_task : add_narrow_band, &args);
}
