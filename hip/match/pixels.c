/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/pixels.h"

#include <string.h>

#include "base/memory.h"
#include "picture/grid.h"

enum { ROWS_OF_A_SPARSE_CELL = 3, ROWS_OF_A_TASK = 32 };

int vh_pixels_lack_memory(VhPixels *pixels)
{
    if (!pixels->status)
        pixels->status = vh_out_of_memory(pixels->messages);
    return pixels->status;
}

static void *reserve(VhPixels *pixels, int buffer, size_t size, bool on_device)
{
    void *memory = NULL;
    if (on_device && !pixels->gpu && !pixels->status)
        pixels->status =
            vh_helper_open(&pixels->gpu, pixels->cuda_context, pixels->timeout, pixels->messages);
    if (on_device && !pixels->status)
        pixels->status = vh_helper_reserve(pixels->gpu, buffer, size, &memory);
    if (on_device || pixels->status)
        return memory;
    if (size > pixels->sizes[buffer]) {
        free(pixels->buffers[buffer]);
        pixels->buffers[buffer] = vh_alloc_aligned(size);
        pixels->sizes[buffer] = pixels->buffers[buffer] ? size : 0;
    }
    if (!pixels->buffers[buffer])
        vh_pixels_lack_memory(pixels);
    return pixels->buffers[buffer];
}

static void fill_grid(VhPixels *pixels, const VhView *view, VhGrid grid)
{
    static VhFillGrid *const variants[] = VH_CPU_VARIANTS(vh_fill_grid);
    const size_t size = sizeof(uint16_t) * grid.columns * grid.rows;
    uint16_t *cells = grid.cells;
    if (!view->on_device) {
        variants[pixels->level](&grid);
        return;
    }
    grid.cells = reserve(pixels, VH_HELPER_RESULTS, size, true);
    const VhHelperLaunch launch = {"fill_grid", &grid, grid.columns, grid.rows, view->stream};
    if (!pixels->status)
        pixels->status = vh_helper_run(pixels->gpu, &launch, cells, size);
}

/* Rows are read as they lie in memory, and it is the grid that is turned. */
void vh_pixels_grid(VhPixels *pixels, const VhView *view, const VhSamples *plane, VhGridShape shape,
                    uint16_t *cells)
{
    const size_t size = sizeof *cells * shape.columns * shape.rows;
    VhGrid grid = {.band = 1};
    const int turn = vh_samples_turn(plane, &grid.plane);
    grid.columns = turn & VH_TRANSPOSE ? shape.rows : shape.columns;
    grid.rows = turn & VH_TRANSPOSE ? shape.columns : shape.rows;
    /* An odd band takes rows of both fields. */
    if (shape.is_sparse)
        grid.band = (VH_MAX(grid.plane.height / grid.rows / ROWS_OF_A_SPARSE_CELL, 1) - 1) | 1;
    grid.cells = turn ? reserve(pixels, VH_HELPER_RESULTS, size, false) : cells;
    if (!pixels->status)
        fill_grid(pixels, view, grid);
    if (pixels->status) {
        memset(cells, 0, size);
    } else if (turn) {
        static VhCopyRows *const variants[] = VH_CPU_VARIANTS(vh_copy_rows);
        const VhSamples stored = {
            (uint8_t *)grid.cells, 2, 2L * grid.columns, grid.columns, grid.rows, 16, 0};
        const VhSamples wanted = {
            (uint8_t *)cells, 2, 2L * shape.columns, shape.columns, shape.rows, 16, 0};
        variants[pixels->level](&(VhPlaneCopy){vh_samples_turned(stored, turn), wanted, 0}, 0,
                                shape.rows);
    }
}

VhView vh_pixels_buffer(VhPixels *pixels, int buffer, const VmafHipFormat *format,
                        const VhView *like)
{
    const ptrdiff_t pitch =
        VH_ALIGN_UP(format->width * (format->depth > 8 ? 2L : 1L), VH_ROW_ALIGN);
    const ptrdiff_t size = pitch * format->height;
    const uint8_t *memory = reserve(pixels, buffer, size * like->n_planes, like->on_device);
    VmafHipFrame frame = {.on_device = like->on_device};
    for (int p = 0; memory && p < like->n_planes; p++) {
        frame.data[p] = memory + p * size;
        frame.linesize[p] = pitch;
    }
    if (memory && like->on_device)
        frame.cuda_stream = vh_helper_stream(pixels->gpu);
    return vh_view_of(format, &frame);
}

typedef struct Rows {
    VhCpuLevel level;
    const VhPlaneCopy *copy; /* or else: */
    const VhRecolour *recolour;
    const VhSamples *to;
} Rows;

static void make_rows(void *context, int index, void *local)
{
    static VhCopyRows *const copy[] = VH_CPU_VARIANTS(vh_copy_rows);
    static VhRecolourRows *const recolour[] = VH_CPU_VARIANTS(vh_recolour_rows);
    const Rows *rows = context;
    const int first = index * ROWS_OF_A_TASK,
              end = VH_MIN(first + ROWS_OF_A_TASK, rows->to->height);
    (void)local;
    if (rows->copy)
        copy[rows->level](rows->copy, first, end);
    else
        recolour[rows->level](rows->recolour, first, end);
}

static void make_plane(VhPixels *pixels, const VhView *from, Rows rows)
{
    const VhHelperLaunch launch = {
        rows.copy ? "copy_plane" : "recolour_plane",
        rows.copy ? (const void *)rows.copy : rows.recolour,
        rows.to->width,
        rows.to->height,
        from->stream,
    };
    if (pixels->status)
        return;
    if (from->on_device)
        pixels->status = vh_helper_run(pixels->gpu, &launch, NULL, 0);
    else
        vh_workers_for(pixels->workers, VH_DIV_UP(rows.to->height, ROWS_OF_A_TASK), make_rows,
                       &rows, NULL);
}

void vh_pixels_copy(VhPixels *pixels, const VhView *from, const VhView *to)
{
    for (int p = 0; p < from->n_planes; p++) {
        const VhPlaneCopy copy = {from->planes[p], to->planes[p], p && from->shift_y > to->shift_y};
        make_plane(pixels, from, (Rows){pixels->level, .copy = &copy, .to = &copy.to});
    }
}

void vh_pixels_recolour(VhPixels *pixels, const VhView *from, const VhRecolour *job)
{
    make_plane(pixels, from, (Rows){pixels->level, .recolour = job, .to = &job->to});
}

void vh_pixels_free(VhPixels *pixels)
{
    vh_helper_close(&pixels->gpu);
    for (size_t i = 0; i < VH_COUNT(pixels->buffers); i++)
        free(pixels->buffers[i]);
}
