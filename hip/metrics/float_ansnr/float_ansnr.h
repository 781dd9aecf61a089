/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Anti-noise SNR: what the CPU loop and the kernel share. */
#ifndef VH_METRICS_FLOAT_ANSNR_H
#define VH_METRICS_FLOAT_ANSNR_H

#include "metrics/common/sums/term_pairs.h"

enum { ANSNR_RADIUS = 2 };

/* A GPU block has a thread for each column that it reads. */
enum { ANSNR_THREADS = 128, ANSNR_BLOCK_WIDTH = 120, ANSNR_BLOCK_ROWS = 8 };

typedef struct AnsnrArgs {
    VhFloatSource reference, distorted;
    VhTermBand band; /* GPU only */
} AnsnrArgs;

/* The windows are not separable. Each row has a sum of its own, and then the rows are added. */
VH_INLINE float ansnr_row_of_3(const float *centre, float side, float middle)
{
    return side * centre[-1] + middle * centre[0] + side * centre[1];
}

VH_INLINE float ansnr_row_of_5(const float *centre, int outer, int inner, int middle)
{
    const float far = (float)(outer / 571.0), near = (float)(inner / 571.0);
    return far * centre[-2] + near * centre[-1] + (float)(middle / 571.0) * centre[0] +
           near * centre[1] + far * centre[2];
}

/* The signal's energy and the noise's, at the sample that both point to. */
VH_INLINE VhTermPair ansnr_terms(const float *reference, const float *distorted, ptrdiff_t stride)
{
    const float signal = ansnr_row_of_3(reference - stride, 1 / 16.F, 2 / 16.F) +
                         ansnr_row_of_3(reference, 2 / 16.F, 4 / 16.F) +
                         ansnr_row_of_3(reference + stride, 1 / 16.F, 2 / 16.F);
    const float seen = ansnr_row_of_5(distorted - 2 * stride, 2, 7, 12) +
                       ansnr_row_of_5(distorted - stride, 7, 31, 52) +
                       ansnr_row_of_5(distorted, 12, 52, 127) +
                       ansnr_row_of_5(distorted + stride, 7, 31, 52) +
                       ansnr_row_of_5(distorted + 2 * stride, 2, 7, 12);
    const VhTermPair terms = {signal * signal, (signal - seen) * (signal - seen)};
    return terms;
}

#endif
