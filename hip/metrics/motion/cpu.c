/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/motion/state.h"

enum { BAND_ROWS = 64 };

VH_INLINE void blur_columns(const MotionArgs *args, int y, int *restrict blurred, bool wide)
{
    const void *earlier[MOTION_TAPS];
    const void *current[MOTION_TAPS];
    for (int tap = 0; tap < MOTION_TAPS; tap++) {
        const int row = vh_mirror(y + tap - MOTION_RADIUS, args->current.height);
        earlier[tap] = vh_row(args->earlier, row, wide);
        current[tap] = vh_row(args->current, row, wide);
    }
    const int width = args->current.width;
    const int depth = wide ? args->depth : 8;
    for (int x = 0; x < width; x++) {
        int d[MOTION_TAPS];
        for (int tap = 0; tap < MOTION_TAPS; tap++)
            d[tap] = vh_sample(earlier[tap], x, wide) - vh_sample(current[tap], x, wide);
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

static void add_band(void *context, int band, void *local)
{
    const MotionArgs *args = context;
    int *row = (int *)local + MOTION_RADIUS;
    const int end = VH_MIN((band + 1) * BAND_ROWS, args->current.height);
    uint64_t sum = 0;
    for (int y = band * BAND_ROWS; y < end; y++) {
        if (args->depth > 8)
            blur_columns(args, y, row, true);
        else
            blur_columns(args, y, row, false);
        sum += row_sum(row, args->current.width);
    }
    __atomic_fetch_add(args->sum, sum, __ATOMIC_RELAXED);
}

void VH_CPU_NAME(vh_motion_cpu)(const void *state, const VhJob *job)
{
    MotionArgs args;
    if (motion_args(state, job, &args))
        vh_parallel_for(job, VH_DIV_UP(args.current.height, BAND_ROWS), add_band, &args);
}
