/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task takes a row of blocks. It sums each column first, so that its loops run along whole rows. */
#include <string.h>

#include "metrics/xpsnr/state.h"

typedef struct Work {
    const XpsnrState *state;
    XpsnrArgs args;
} Work;

/* `columns` holds 64-bit sums if they are `long_sums`, else 32-bit ones. */
VH_INLINE void add_columns(const XpsnrArgs *args, int band, int which, const void *columns,
                           bool long_sums)
{
    const XpsnrGrid grid = which == 1 || which == 2 ? args->chroma : args->luma;
    const bool squares = which >= XPSNR_SPATIAL && args->squares;
    for (int block = 0; block < args->blocks_across; block++) {
        const XpsnrRange range = xpsnr_cells(block, grid.block_width, grid.width, squares, 0);
        uint64_t sum = 0;
        for (int x = range.begin; x < range.end; x++)
            sum += long_sums ? ((const uint64_t *)columns)[x] : ((const uint32_t *)columns)[x];
        args->sums[band * args->blocks_across + block][which] = sum;
    }
}

VH_INLINE void add_errors(const XpsnrArgs *args, int band, int plane, void *local, bool wide)
{
    const XpsnrGrid grid = plane ? args->chroma : args->luma;
    const XpsnrRange rows = xpsnr_cells(band, grid.block_height, grid.height, false, 0);
    memset(local, 0, grid.width * sizeof(uint64_t));
    for (int y = rows.begin; y < rows.end; y++) {
        const void *reference = vh_row(args->reference[plane], y, wide);
        const void *distorted = vh_row(args->distorted[plane], y, wide);
        for (int x = 0; x < grid.width; x++) {
            const uint32_t error = xpsnr_squared_error(reference, distorted, x, wide);
            if (wide)
                ((uint64_t *)local)[x] += error;
            else
                ((uint32_t *)local)[x] += error;
        }
    }
    add_columns(args, band, plane, local, wide);
}

VH_INLINE void add_activity(const XpsnrArgs *args, int band, uint32_t *restrict spatial,
                            bool squares, bool wide)
{
    const XpsnrGrid grid = args->luma;
    const XpsnrRange rows = xpsnr_cells(band, grid.block_height, grid.height, squares, 0);
    const XpsnrRange inner = xpsnr_cells(band, grid.block_height, grid.height, squares, 1);
    const int count = grid.width >> squares;
    uint32_t *temporal = spatial + count;
    memset(spatial, 0, sizeof(uint32_t) * 2 * count);
    for (int y = rows.begin; y < rows.end; y++) {
        for (int x = 0; x < count; x++)
            temporal[x] += xpsnr_temporal(args, x, y, squares, wide);
        if (y < inner.begin || y >= inner.end)
            continue;
        for (int x = 1; x < count - 1; x++)
            spatial[x] += xpsnr_spatial(args->reference[0], x, y, squares, wide);
    }
    add_columns(args, band, XPSNR_SPATIAL, spatial, false);
    add_columns(args, band, XPSNR_TEMPORAL, temporal, false);
}

VH_INLINE void add_sums(const Work *work, int band, void *local, bool wide)
{
    const XpsnrArgs args = work->args; /* the stores cannot change this one */
    if (args.squares)
        add_activity(&args, band, local, true, wide);
    else
        add_activity(&args, band, local, false, wide);
    for (int plane = 0; plane < args.n_planes; plane++)
        add_errors(&args, band, plane, local, wide);
}

static void add_band(void *context, int band, void *local)
{
    const Work *work = context;
    if (work->state->depth > 8)
        add_sums(work, band, local, true);
    else
        add_sums(work, band, local, false);
}

void VH_CPU_NAME(vh_xpsnr_cpu)(const void *state, const VhJob *job)
{
    Work work = {state, xpsnr_args(state, job)};
    vh_parallel_for(job, work.state->blocks_down, add_band, &work);
}
