/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/filters/decimate_host.h"
#include "metrics/common/filters/float_lines.h"

enum { BAND_ROWS = 16 };

/* Filters whole lines. Input row r, counted from above the border, is line r % n_taps of a ring. */
static void decimate_band(const VhDecimation *work, int index, int top, int bottom, float *local)
{
    const int width = work->resampler.width, n_taps = work->n_taps;
    const ptrdiff_t stride = vh_float_stride(width + 2 * VH_MAX_TAPS);
    float *filtered = local, *columns = local + stride + VH_ALIGN_UP(VH_MAX_TAPS, 16);
    float *ring = local + 2 * stride;
    int loaded = 0;
    for (int y = top; y < bottom; y++) {
        const float *lines[VH_MAX_TAPS] = {0};
        for (int k = 0; k < n_taps; k++) {
            const int row = y * work->step + k;
            float *line = ring + row % n_taps * stride;
            if (row >= loaded)
                vh_load_line(line, &work->sources[index], 0,
                             vh_mirror(row - n_taps / 2, work->resampler.height), width);
            lines[k] = line;
        }
        loaded = y * work->step + n_taps;
        vh_filter_lines(columns, lines, width, work->taps, n_taps);
        vh_filter_along(filtered, columns, width, work->taps, n_taps);
        float *out = vh_decimated_row(work, index, y);
        for (int x = 0; x < work->width; x++)
            out[x] = filtered[(ptrdiff_t)x * work->step];
    }
}

/* Resizing costs too much to spend on samples that no output reads. */
VH_INLINE void resample_row(const VhDecimation *work, VhFloatSource source, float *out, int y)
{
    for (int x = 0; x < work->width; x++) {
        float columns[VH_MAX_TAPS] = {0};
        for (int k = 0; k < work->n_taps; k++)
            columns[k] =
                vh_decimate_column(work, &source, x * work->step - work->n_taps / 2 + k, y);
        out[x] = vh_filter_at(columns, 1, work->taps, work->n_taps);
    }
}

static void resample_band(const VhDecimation *work, int index, int top, int bottom)
{
    const VhFloatSource source = work->sources[index];
    for (int y = top; y < bottom; y++) {
        float *out = vh_decimated_row(work, index, y);
        if (source.sample_size == 1 && !source.minus.data)
            resample_row(work, vh_plain_source(source, 1), out, y);
        else if (source.sample_size == 2 && !source.minus.data)
            resample_row(work, vh_plain_source(source, 2), out, y);
        else
            resample_row(work, source, out, y);
    }
}

static void run_band(void *context, int task, void *local)
{
    const VhDecimation *work = context;
    const int index = task % work->n_sources, top = task / work->n_sources * BAND_ROWS;
    const int bottom = VH_MIN(top + BAND_ROWS, work->height);
    if (work->resampler.method == VH_RESAMPLE_NONE)
        decimate_band(work, index, top, bottom, local);
    else
        resample_band(work, index, top, bottom);
}

void VH_CPU_NAME(vh_decimate_cpu)(const VhJob *job, const VhDecimation *work)
{
    VhDecimation context = *work;
    vh_parallel_for(job, work->n_sources * VH_DIV_UP(work->height, BAND_ROWS), run_band, &context);
}
