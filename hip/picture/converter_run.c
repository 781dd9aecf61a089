/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a converter's passes, as launches or as loops. */
#include "compute/executor.h"
#include "picture/converter.h"
#include "picture/stage.h"

enum { BAND_ROWS = 16 };

static uint8_t *address_of(const VhPlaneSet *planes, int plane, VhAreas areas)
{
    return (uint8_t *)areas.at[planes->area] + planes->offset + plane * planes->step;
}

static VhPlane plane_of(const VhPlaneSet *planes, int plane, VhAreas areas)
{
    return (VhPlane){planes->n_planes ? address_of(planes, plane, areas) : NULL,
                     planes->across.size, planes->down.size, planes->stride};
}

static VhConverterPass with_addresses(const VhConverter *converter, int index, VhAreas areas)
{
    VhConverterPass pass = converter->passes[index];
    if (pass.kind != VH_PASS_COLOUR) {
        pass.resize.from = plane_of(pass.from, 0, areas);
        pass.resize.to = (uint16_t *)address_of(pass.to, 0, areas);
        pass.resize.axis.first = (const int32_t *)(converter->tables + pass.table);
        pass.resize.axis.weights = (const int16_t *)(converter->tables + pass.weights);
        return pass;
    }
    pass.colour.tables = (const VhIctcpTables *)(converter->tables + pass.table);
    pass.colour.luma = plane_of(pass.from, 0, areas);
    pass.colour.to[0] = (uint16_t *)address_of(pass.to, 0, areas);
    for (int p = 0; p < 2; p++) {
        pass.colour.chroma[p] = plane_of(&pass.from[1], p, areas);
        pass.colour.to[1 + p] = (uint16_t *)address_of(&pass.to[1], p, areas);
    }
    return pass;
}

/* For a target that is only scaled: the source as a frame that is on its way to `to`. */
static VhTransfer transfer_of(const VhConverter *converter, VhAreas areas, VhArea to)
{
    VhTransfer transfer = {
        .format = vh_layout_format(&converter->source),
        .planes = (1U << converter->target.geometry.n_planes) - 1,
        .to = areas.at[to],
        .scaling = converter->scaling,
    };
    transfer.scaling.tables = converter->tables;
    vh_layout_frame(&converter->source, areas.at[VH_IN_SOURCE], &transfer.frame);
    return transfer;
}

static void scale_gpu(const VhConverter *converter, const VhJob *job, VhAreas areas)
{
    const bool scales = converter->scaling.size;
    const VhTransfer transfer = transfer_of(converter, areas, scales ? VH_IN_SOURCE : VH_IN_TARGET);
    for (int p = 0; p < converter->target.geometry.n_planes; p++) {
        const VhConversion source =
            vh_conversion(&transfer, vh_upload_layout(&transfer, &converter->target), p);
        if (!scales) {
            vh_launch_from(job, "import", "import_plane", vh_import_grid(&source),
                           (VhDim){VH_IMPORT_THREADS_X, VH_IMPORT_THREADS_Y, 1}, &source,
                           sizeof source);
            continue;
        }
        const VhScalePlane plane = vh_scale_plane(&transfer.scaling, source, &converter->target,
                                                  areas.at[VH_IN_TARGET], p);
        vh_launch_from(job, "scale", "scale_plane", vh_scale_grid(&plane),
                       (VhDim){VH_SCALE_THREADS, 1, 1}, &plane, sizeof plane);
    }
}

/* A thread makes `columns` by `rows` samples. */
static VhDim grid_of(const VhPlaneSet *to, int columns, int rows)
{
    return (VhDim){VH_DIV_UP(to->across.size, columns * VH_CONVERT_THREADS_X),
                   VH_DIV_UP(to->down.size, rows * VH_CONVERT_THREADS_Y), to->n_planes};
}

void vh_convert_gpu(const VhConverter *converter, const VhJob *job, VhAreas areas)
{
    const VhDim block = {VH_CONVERT_THREADS_X, VH_CONVERT_THREADS_Y, 1};
    if (!converter->n_passes)
        scale_gpu(converter, job, areas);
    for (int i = 0; i < converter->n_passes; i++) {
        const VhConverterPass pass = with_addresses(converter, i, areas);
        if (pass.kind == VH_PASS_COLOUR)
            vh_launch_from(job, "ictcp", "ictcp_quads", grid_of(pass.to, 4, 1), block, &pass.colour,
                           sizeof pass.colour);
        else if (pass.kind == VH_PASS_DOWN)
            vh_launch_from(job, "ictcp", "resize_down", grid_of(pass.to, VH_RESIZE_PIECE, 1), block,
                           &pass.resize, sizeof pass.resize);
        else
            vh_launch_from(job, "ictcp", "resize_across", grid_of(pass.to, 1, VH_RESIZE_COLUMN),
                           block, &pass.resize, sizeof pass.resize);
    }
}

typedef struct Loop {
    VhCpuLevel level;
    int rows, n_passes;
    VhConverterPass passes[VH_MOST_PASSES];
} Loop;

static void run_band(void *context, int band, void *local)
{
    static VhResizeRows *const across[] = VH_CPU_VARIANTS(vh_resize_across);
    static VhResizeRows *const down[] = VH_CPU_VARIANTS(vh_resize_down);
    static VhIctcpRows *const colour[] = VH_CPU_VARIANTS(vh_ictcp_rows);
    (void)local;
    const Loop *loop = context;
    const int first = band * BAND_ROWS, end = VH_MIN(first + BAND_ROWS, loop->rows);
    for (int i = 0; i < loop->n_passes; i++) {
        const VhConverterPass *pass = &loop->passes[i];
        if (pass->kind == VH_PASS_COLOUR)
            colour[loop->level](&pass->colour, first, end);
        else
            (pass->kind == VH_PASS_DOWN ? down : across)[loop->level](&pass->resize, first, end);
    }
}

/* A pass that reads only its own rows can take each band while that is in the cache. */
static bool can_follow(const Loop *loop, const VhConverterPass *pass)
{
    return pass->to->down.size == loop->rows &&
           (pass->kind == VH_PASS_ACROSS ||
            (pass->kind == VH_PASS_COLOUR && !pass->colour.halved_down));
}

void vh_convert_cpu(const VhConverter *converter, const VhJob *job, VhAreas areas, VhCpuLevel level)
{
    if (!converter->n_passes)
        vh_stage(job->executor->workers, level, &converter->target,
                 (VhTransfer[2]){transfer_of(converter, areas, VH_IN_TARGET)});
    for (int i = 0; i < converter->n_passes;) {
        Loop loop = {level, .rows = converter->passes[i].to->down.size};
        do
            loop.passes[loop.n_passes++] = with_addresses(converter, i++, areas);
        while (i < converter->n_passes && can_follow(&loop, &converter->passes[i]));
        vh_parallel_for(job, VH_DIV_UP(loop.rows, BAND_ROWS), run_band, &loop);
    }
}
