/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * For metrics that add up two float terms for each sample, in the order of row_sums.h. The two
 * kinds alternate by row, as terms and as row sums.
 */
#ifndef VH_METRICS_COMMON_SUMS_TERM_PAIRS_H
#define VH_METRICS_COMMON_SUMS_TERM_PAIRS_H

#include "metrics/common/filters/float_source.h"
#include "metrics/common/sums/row_sums.h"

typedef struct VhTermPair {
    float first, second;
} VhTermPair;

/* The terms of the picture's rows from `top` up to `bottom`. */
typedef struct VhTermBand {
    float *terms;
    int width, top, bottom;
} VhTermBand;

VH_INLINE float *vh_term_row(VhTermBand band, int y, int kind)
{
    return band.terms + (ptrdiff_t)(2 * (y - band.top) + kind) * vh_float_stride(band.width);
}

/* `sums` has two floats for each row of the picture. */
VH_INLINE VhRowSums vh_term_rows(VhTermBand band, float *sums)
{
    const VhRowSums rows = {band.terms, band.width, 2 * (band.bottom - band.top),
                            vh_float_stride(band.width), sums + (ptrdiff_t)2 * band.top};
    return rows;
}

VH_INLINE size_t vh_term_band_size(int width, int n_rows)
{
    return 2 * sizeof(float) * vh_float_stride(width) * n_rows;
}

/* A GPU takes 2160p in one band, and larger pictures in several, which bounds the memory. */
VH_INLINE int vh_gpu_band_rows(int width, int height)
{
    return VH_MIN((1 << 23) / vh_float_stride(width), height);
}

#endif
