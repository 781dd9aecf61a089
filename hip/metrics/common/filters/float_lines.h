/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vectorised CPU side of float_filter.h, for files that end in cpu.c. */
#ifndef VH_METRICS_COMMON_FILTERS_FLOAT_LINES_H
#define VH_METRICS_COMMON_FILTERS_FLOAT_LINES_H

#include "metrics/common/filters/float_filter.h"

#if defined(__AVX512F__)
enum { VH_FLOAT_LANES = 16 };
#elif defined(__AVX2__)
enum { VH_FLOAT_LANES = 8 };
#else
enum { VH_FLOAT_LANES = 4 };
#endif

/* May lie at the address of any float. */
typedef float VhFloats
    __attribute__((vector_size(VH_FLOAT_LANES * sizeof(float)), aligned(sizeof(float))));

VH_INLINE void vh_convert_samples(float *restrict line, const VhFloatSource *source, int left,
                                  int y, int count)
{
    const VhFloatSource own = *source; /* the stores cannot change this one */
    const ptrdiff_t first = (ptrdiff_t)y * own.plane.stride + left;
    for (int i = 0; i < count; i++)
        line[i] = vh_load_float(own.plane.data, first + i, own.sample_size, own.form);
    if (!own.minus.data)
        return;
    const ptrdiff_t first_minus = (ptrdiff_t)y * own.minus.stride + left;
    for (int i = 0; i < count; i++)
        line[i] -= vh_load_float(own.minus.data, first_minus + i, own.sample_size, own.form);
}

/* `count` samples of row y, from column `left` on. All lie in the plane. */
static inline void vh_load_line(float *line, const VhFloatSource *source, int left, int y,
                                int count)
{
    VhFloatSource sized = *source;
    if (source->sample_size == 1) {
        sized.sample_size = 1;
        vh_convert_samples(line, &sized, left, y, count);
    } else if (source->sample_size == 2) {
        sized.sample_size = 2;
        vh_convert_samples(line, &sized, left, y, count);
    } else {
        sized.sample_size = 4;
        vh_convert_samples(line, &sized, left, y, count);
    }
}

typedef int VhBorder(int at, int size);

/* Likewise, but the row and the line's ends may lie outside the plane. */
VH_INLINE void vh_load_bordered_line(float *line, const VhFloatSource *source, int left, int y,
                                     int count, VhBorder *border)
{
    const int width = source->plane.width, row = border(y, source->plane.height);
    const int begin = VH_MAX(-left, 0), end = VH_MIN(width - left, count);
    vh_load_line(line + begin, source, left + begin, row, end - begin);
    for (int i = 0; i < begin; i++)
        line[i] = vh_source_at(source, border(left + i, width), row);
    for (int i = end; i < count; i++)
        line[i] = vh_source_at(source, border(left + i, width), row);
}

/* The vertical pass: out[x] is the sum of taps[k] * lines[k][x]. */
VH_INLINE void vh_filter_lines(float *restrict out, const float *const *lines, int width,
                               const float *taps, int n_taps)
{
    enum { VECTORS = 4, RUN = VECTORS * VH_FLOAT_LANES };
    int x = 0;
    for (; x + RUN <= width; x += RUN) {
        VhFloats sums[VECTORS];
        for (int v = 0; v < VECTORS; v++)
            sums[v] = -(VhFloats){0}; /* adding to -0 compiles to nothing */
        for (int k = 0; k < n_taps; k++)
            for (int v = 0; v < VECTORS; v++)
                sums[v] += taps[k] * ((const VhFloats *)(lines[k] + x))[v];
        for (int v = 0; v < VECTORS; v++)
            ((VhFloats *)(out + x))[v] = sums[v];
    }
    for (; x < width; x++) {
        float sum = -0.F;
        for (int k = 0; k < n_taps; k++)
            sum += taps[k] * lines[k][x];
        out[x] = sum;
    }
}

/* The horizontal pass. It first fills n_taps / 2 places before and after the line. */
VH_INLINE void vh_filter_along(float *restrict out, float *line, int width, const float *taps,
                               int n_taps)
{
    const int radius = n_taps / 2;
    for (int i = 1; i <= radius; i++) {
        line[-i] = line[vh_mirror(-i, width)];
        line[width - 1 + i] = line[vh_mirror(width - 1 + i, width)];
    }
    const float *shifted[VH_MAX_TAPS] = {line - radius};
    for (int k = 1; k < n_taps; k++)
        shifted[k] = line - radius + k;
    vh_filter_lines(out, shifted, width, taps, n_taps);
}

#endif
