/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/psnr/state.h"

enum { BAND_ROWS = 64 };

typedef struct Work {
    const PsnrState *state;
    PsnrArgs args;
} Work;

VH_INLINE uint64_t row_error(const void *reference, const void *distorted, int width, bool wide)
{
    uint64_t wide_sum = 0;
    uint32_t narrow_sum = 0; /* enough for the longest 8-bit row, and twice as many lanes */
    for (int x = 0; x < width; x++) {
        const uint32_t error =
            psnr_squared_error(vh_sample(reference, x, wide), vh_sample(distorted, x, wide));
        wide_sum += error;
        narrow_sum += error;
    }
    return wide ? wide_sum : narrow_sum;
}

static void add_band(void *context, int band, void *local)
{
    (void)local;
    const Work *work = context;
    const bool wide = work->state->wide;
    for (int p = 0; p < work->state->n_planes; p++) {
        const VhPlane plane = work->args.reference[p];
        const int end = VH_MIN((band + 1) * BAND_ROWS, plane.height);
        uint64_t sum = 0;
        for (int y = band * BAND_ROWS; y < end; y++) {
            const void *reference = vh_row(plane, y, wide);
            const void *distorted = vh_row(work->args.distorted[p], y, wide);
            sum += wide ? row_error(reference, distorted, plane.width, true)
                        : row_error(reference, distorted, plane.width, false);
        }
        __atomic_fetch_add(&work->args.squared_error[p], sum, __ATOMIC_RELAXED);
    }
}

static void map_band(void *context, int band, void *local)
{
    (void)local;
    const Work work = *(const Work *)context; /* the stores cannot change this one */
    const VhPlane luma = work.args.reference[0];
    const bool wide = work.state->wide;
    for (int y = band * BAND_ROWS; y < VH_MIN((band + 1) * BAND_ROWS, luma.height); y++)
        for (int x = 0; x < luma.width; x++)
            psnr_store_term(&work.args, x, y, wide);
}

void VH_CPU_NAME(vh_psnr_cpu)(const void *state, const VhJob *job)
{
    Work work = {state, psnr_args(job)};
    const int n_bands = VH_DIV_UP(work.args.reference[0].height, BAND_ROWS);
    vh_parallel_for(job, n_bands, add_band, &work);
    if (job->terms)
        vh_parallel_for(job, n_bands, map_band, &work);
}
