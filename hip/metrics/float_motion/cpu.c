/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/float_lines.h"
#include "metrics/common/sums/row_sums.h"
#include "metrics/float_motion/state.h"

enum { BAND_ROWS = 64, RADIUS = FLOAT_MOTION_RADIUS, TAPS = FLOAT_MOTION_TAPS };

/* Where each of a task's FLOAT_MOTION_LINES is. */
enum { RINGS = 0, BLURRED = 2 * TAPS, BETWEEN_PASSES = BLURRED + 2, TERMS = BETWEEN_PASSES + 1 };

typedef struct Lines {
    float *first;
    int size;
} Lines;

static float *line_at(Lines lines, int index)
{
    return lines.first + (ptrdiff_t)index * lines.size;
}

static float *ring_line(Lines lines, int frame, int y)
{
    return line_at(lines, RINGS + frame * TAPS + (y + RADIUS) % TAPS);
}

/* Rows come in order, from `top` on. */
static const float *blur_row(const FloatMotionArgs *args, Lines lines, int frame, int top, int y)
{
    const VhFloatSource *source = &args->frames[frame];
    const int width = source->plane.width;
    for (int row = y == top ? y - RADIUS : y + RADIUS; row <= y + RADIUS; row++)
        vh_load_line(ring_line(lines, frame, row), source, 0, vh_mirror(row, source->plane.height),
                     width);
    const float *inputs[TAPS];
    for (int tap = 0; tap < TAPS; tap++)
        inputs[tap] = ring_line(lines, frame, y - RADIUS + tap);

    float *between = line_at(lines, BETWEEN_PASSES) + RADIUS;
    float *blurred = args->blurred[frame]
                         ? args->blurred[frame] + (ptrdiff_t)y * vh_float_stride(width)
                         : line_at(lines, BLURRED + frame);
    vh_filter_lines(between, inputs, width, args->taps, TAPS);
    vh_filter_along(blurred, between, width, args->taps, TAPS);
    return blurred;
}

static void add_band(void *context, int band, void *local)
{
    const FloatMotionArgs *args = context;
    const VhPlane plane = args->frames[0].plane;
    const Lines lines = {local, float_motion_line_size(plane.width)};
    const int top = band * BAND_ROWS;
    const int end = VH_MIN(top + BAND_ROWS, plane.height);
    for (int first = top; first < end; first += FLOAT_MOTION_TERM_LINES) {
        const int n_rows = VH_MIN(FLOAT_MOTION_TERM_LINES, end - first);
        for (int i = 0; i < n_rows; i++) {
            const float *earlier = blur_row(args, lines, 0, top, first + i);
            const float *current = blur_row(args, lines, 1, top, first + i);
            float *terms = line_at(lines, TERMS + i);
            for (int x = 0; x < plane.width; x++)
                terms[x] = float_motion_term(earlier[x], current[x]);
        }
        vh_add_rows((VhRowSums){line_at(lines, TERMS), plane.width, n_rows, lines.size,
                                args->row_sums + first});
    }
}

/* Resampling is slow enough to hide the wait for each addition. */
static void add_half_row(void *context, int y, void *local)
{
    (void)local;
    const FloatMotionArgs *args = context;
    float sum = 0;
    for (int x = 0; x < args->half.width; x++)
        sum += float_motion_half_term(args, x, y);
    args->half_row_sums[y] = sum;
}

void VH_CPU_NAME(vh_float_motion_cpu)(const void *state, const VhJob *job)
{
    const FloatMotionState *s = state;
    const VhPicture *earlier = vh_motion_earlier(&s->options, job);
    for (int p = 0; earlier && p < s->n_planes; p++) {
        FloatMotionArgs args = vh_float_motion_args(s, job, earlier, p);
        vh_parallel_for(job, VH_DIV_UP(s->planes[p].height, BAND_ROWS), add_band, &args);
        if (s->add_scale1)
            vh_parallel_for(job, args.half.height, add_half_row, &args);
    }
}
