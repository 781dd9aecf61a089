/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The launches and the totals of term_pairs.h. */
#ifndef VH_METRICS_COMMON_SUMS_TERM_PAIRS_HOST_H
#define VH_METRICS_COMMON_SUMS_TERM_PAIRS_HOST_H

#include "compute/job.h"
#include "metrics/common/sums/term_pairs.h"

typedef void VhLaunchTerms(const VhJob *job, const void *context, VhTermBand band);

/*
 * Band by band, has `launch` put terms at the start of the scratch buffer, and adds up their rows.
 * The metric's module needs a kernel `sum_rows` that calls vh_sum_rows.
 */
static inline void vh_sum_terms_gpu(const VhJob *job, VhPlane plane, float *sums,
                                    VhLaunchTerms *launch, const void *context)
{
    const int band_rows = vh_gpu_band_rows(plane.width, plane.height);
    for (int top = 0; top < plane.height; top += band_rows) {
        const VhTermBand band = {job->scratch, plane.width, top,
                                 VH_MIN(top + band_rows, plane.height)};
        launch(job, context, band);
        const VhRowSums rows = vh_term_rows(band, sums);
        vh_launch(job, "sum_rows", (VhDim){VH_DIV_UP(rows.n_rows, VH_ROW_SUM_THREADS), 1, 1},
                  (VhDim){VH_ROW_SUM_THREADS, 1, 1}, &rows, sizeof rows);
    }
}

static inline VhTermPair vh_term_totals(const float *sums, int height)
{
    return (VhTermPair){vh_sum_in_order(sums, height, 2), vh_sum_in_order(sums + 1, height, 2)};
}

#endif
