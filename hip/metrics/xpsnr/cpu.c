/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task takes a row of blocks. It sums each column first, so that its loops run along whole rows.
 */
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

/* The loops wait for memory, unless each piece of a row asks for the piece that lies below it. */
enum { PIECE = 256, CACHE_LINE = 64 };

VH_INLINE void fetch_ahead(const void *samples, VhPlane like, int x, int y, bool wide)
{
    like.data = samples;
    const uint8_t *row = vh_row(like, VH_MIN(y, like.height - 1), wide);
#pragma unroll
    for (int at = 0; at < PIECE << wide; at += CACHE_LINE)
        __builtin_prefetch(row + (x << wide) + at, 0, 2);
}

/* Of the piece of row y that starts at `left`. */
VH_INLINE void add_errors(const XpsnrArgs *args, int plane, int left, int y, void *restrict columns,
                          bool wide)
{
    const VhPlane reference = args->reference[plane], distorted = args->distorted[plane];
    const int end = VH_MIN(left + PIECE, plane ? args->chroma.width : args->luma.width);
    fetch_ahead(reference.data, reference, left, y + 6, wide);
    fetch_ahead(distorted.data, distorted, left, y + 2, wide);
#pragma clang loop interleave_count(1)
    for (int x = left; x < end; x++) {
        const uint32_t error =
            xpsnr_squared_error(vh_row(reference, y, wide), vh_row(distorted, y, wide), x, wide);
        if (wide)
            ((uint64_t *)columns)[x] += error;
        else
            ((uint32_t *)columns)[x] += error;
    }
}

/* Likewise, for the row of cells that starts at row y. */
VH_INLINE void add_activity(const XpsnrArgs *args, int left, int y, uint32_t *restrict spatial,
                            uint32_t *restrict temporal, bool squares, bool wide)
{
    const int count = args->luma.width >> squares, row = y >> squares;
    const int begin = left >> squares, end = (left + PIECE) >> squares;
    for (int age = 0; age < 2 && args->earlier_weights[age]; age++)
        for (int down = 2; down <= 2 + squares; down++)
            fetch_ahead(args->earlier[age], args->reference[0], left, y + down, wide);
    const int last = VH_MIN(end, count), inner_end = VH_MIN(end, count - 1);
    for (int x = begin; x < last; x++)
        temporal[x] += xpsnr_temporal(args, x, row, squares, wide);
    if (row == 0 || row + 1 == args->luma.height >> squares)
        return;
    for (int x = VH_MAX(begin, 1); x < inner_end; x++)
        spatial[x] += xpsnr_spatial(args->reference[0], x, row, squares, wide);
}

VH_INLINE void add_plane(const XpsnrArgs *args, int band, int plane, uint64_t *errors, bool wide)
{
    const XpsnrGrid grid = plane ? args->chroma : args->luma;
    const XpsnrRange rows = xpsnr_cells(band, grid.block_height, grid.height, false, 0);
    uint32_t *spatial = (uint32_t *)(errors + grid.width), *temporal = spatial + grid.width;
    memset(errors, 0, sizeof(uint64_t) * 2 * grid.width);
    for (int y = rows.begin; y < rows.end; y++) {
        for (int left = 0; left < grid.width; left += PIECE) {
            add_errors(args, plane, left, y, errors, wide);
            if (!plane && !args->squares)
                add_activity(args, left, y, spatial, temporal, false, wide);
            else if (!plane && y % 2)
                add_activity(args, left, y - 1, spatial, temporal, true, wide);
        }
    }
    add_columns(args, band, plane, errors, wide);
    if (!plane) {
        add_columns(args, band, XPSNR_SPATIAL, spatial, false);
        add_columns(args, band, XPSNR_TEMPORAL, temporal, false);
    }
}

static void add_band(void *context, int band, void *local)
{
    const Work *work = context;
    const XpsnrArgs args = work->args; /* the stores cannot change this one */
    for (int plane = 0; plane < args.n_planes; plane++) {
        if (work->state->blocks.depth > 8)
            add_plane(&args, band, plane, local, true);
        else
            add_plane(&args, band, plane, local, false);
    }
}

static void map_band(void *context, int band, void *local)
{
    (void)local;
    const XpsnrMapArgs args = *(const XpsnrMapArgs *)context;
    const XpsnrGrid luma = args.blocks.luma;
    const XpsnrRange rows = xpsnr_cells(band, luma.block_height, luma.height, false, 0);
    for (int y = rows.begin; y < rows.end; y++) {
        for (int block = 0; block < args.blocks.across; block++) {
            const XpsnrRange columns = xpsnr_cells(block, luma.block_width, luma.width, false, 0);
            const float weight = (float)args.weights[band * args.blocks.across + block];
            for (int x = columns.begin; x < columns.end; x++)
                xpsnr_store_term(&args, x, y, weight);
        }
    }
}

void VH_CPU_NAME(vh_xpsnr_cpu)(const void *state, const VhJob *job)
{
    Work work = {state, xpsnr_args(state, job)};
    vh_parallel_for(job, work.state->blocks.down, add_band, &work);
    if (!job->terms)
        return;
    XpsnrMapArgs args = xpsnr_map_args(state, job);
    vh_xpsnr_weigh(&args.blocks, job->results, args.weights);
    vh_parallel_for(job, args.blocks.down, map_band, &args);
}
