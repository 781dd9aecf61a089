/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/sums/power_sums_host.h"

enum { BAND_ROWS = 64 };

typedef struct Work {
    const VhPowerState *state;
    VhPowerSums args;
} Work;

VH_INLINE void add_rows(const VhPowerSums *args, int top, int n_sums, bool wide)
{
    uint64_t sums[VH_POWER_SUMS] = {0};
    for (int y = top; y < VH_MIN(top + BAND_ROWS, args->reference.height); y++) {
        const void *reference = vh_row(args->reference, y, wide);
        const void *distorted = vh_row(args->distorted, y, wide);
        uint32_t narrow_sums[VH_POWER_SUMS] = {0}; /* enough for the longest 8-bit row */
        for (int x = 0; x < args->reference.width; x++) {
            for (int s = 0; s < n_sums; s++) {
                const uint32_t term = vh_power_term(vh_sample(reference, x, wide),
                                                    vh_sample(distorted, x, wide), s, n_sums, wide);
                sums[s] += wide ? term : 0;
                narrow_sums[s] += wide ? 0 : term;
            }
        }
        for (int s = 0; s < n_sums; s++)
            sums[s] += narrow_sums[s];
    }
    for (int s = 0; s < n_sums; s++)
        __atomic_fetch_add(&args->sums[s], sums[s], __ATOMIC_RELAXED);
}

static void add_band(void *context, int band, void *local)
{
    (void)local;
    const Work *work = context;
    const bool wide = work->state->depth > 8, error_only = work->state->n_sums == 1;
    const int top = band * BAND_ROWS;
    if (error_only && wide)
        add_rows(&work->args, top, 1, true);
    else if (error_only)
        add_rows(&work->args, top, 1, false);
    else if (wide)
        add_rows(&work->args, top, VH_POWER_SUMS, true);
    else
        add_rows(&work->args, top, VH_POWER_SUMS, false);
}

void VH_CPU_NAME(vh_power_cpu)(const void *state, const VhJob *job)
{
    Work work = {state, {job->reference[0].plane[0], job->distorted[0].plane[0], job->results}};
    vh_parallel_for(job, VH_DIV_UP(work.args.reference.height, BAND_ROWS), add_band, &work);
}
