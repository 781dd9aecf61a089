/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Resizes planes if asked, filters them, and keeps every step-th sample of every step-th row. */
#ifndef VH_METRICS_COMMON_FILTERS_DECIMATE_H
#define VH_METRICS_COMMON_FILTERS_DECIMATE_H

#include "metrics/common/filters/float_filter.h"
#include "metrics/common/filters/resample.h"

enum { VH_DECIMATE_SOURCES = 4, VH_DECIMATE_THREADS = 256 };

typedef struct VhDecimation {
    VhFloatSource sources[VH_DECIMATE_SOURCES]; /* all of one size and kind */
    int n_sources;
    VhResampler resampler; /* its size is that of the filter's input, with any method */
    const float *taps;
    int n_taps, step;
    float *out; /* one plane after the other, with rows vh_float_stride(width) apart */
    int width, height;
} VhDecimation;

VH_INLINE float *vh_decimated_row(const VhDecimation *work, int source, int y)
{
    return work->out + ((ptrdiff_t)source * work->height + y) * vh_float_stride(work->width);
}

/* The vertical pass for output row y, in input column x, which may lie outside. */
VH_INLINE float vh_decimate_column(const VhDecimation *work, const VhFloatSource *source, int x,
                                   int y)
{
    const VhResampler resampler = work->resampler;
    const int column = vh_mirror(x, resampler.width), top = y * work->step - work->n_taps / 2;
    float sum = 0;
    for (int k = 0; k < work->n_taps; k++) {
        const int row = vh_mirror(top + k, resampler.height);
        sum += work->taps[k] * vh_resample(source, &resampler, column, row);
    }
    return sum;
}

/* A block has a thread for each column that its outputs read, and skips the columns between. */
VH_INLINE int vh_decimate_pitch(const VhDecimation *work)
{
    return VH_MIN(work->step, work->n_taps);
}

VH_INLINE int vh_decimate_block_width(const VhDecimation *work)
{
    return (VH_DECIMATE_THREADS - work->n_taps) / vh_decimate_pitch(work) + 1;
}

#endif
