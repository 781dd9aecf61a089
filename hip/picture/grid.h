/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mean of each cell of a grid over a plane: what the CPU loop and the kernel share. */
#ifndef VH_PICTURE_GRID_H
#define VH_PICTURE_GRID_H

#include "compute/cpu.h"
#include "picture/samples.h"

/* A cell has this many bits, whatever the plane's depth. */
enum { VH_GRID_DEPTH = 12, VH_GRID_PEAK = (1 << VH_GRID_DEPTH) - 1 };

typedef struct VhGrid {
    VhSamples plane; /* its step is positive, and at most 4 */
    int columns, rows;
    int band; /* only the middle row of each band of this many is read */
    uint16_t *cells;
} VhGrid;

/* How much of the samples from `first` up to `end` lies in a cell. A whole sample is n_cells. */
VH_INLINE int vh_grid_overlap(int first, int end, int cell, int n_samples, int n_cells)
{
    return VH_MIN(end * n_cells, (cell + 1) * n_samples) -
           VH_MAX(first * n_cells, cell * n_samples);
}

/* The first row of the first band that reaches into a row of cells. */
VH_INLINE int vh_grid_first_band(const VhGrid *grid, int row)
{
    return row * grid->plane.height / grid->rows / grid->band * grid->band;
}

VH_INLINE const uint8_t *vh_grid_band(const VhGrid *grid, int top)
{
    return vh_samples_at(&grid->plane, 0, VH_MIN(top + grid->band / 2, grid->plane.height - 1));
}

VH_INLINE double vh_grid_unit(const VhSamples *plane)
{
    return (double)(1 << VH_GRID_DEPTH) / (1 << (plane->depth + plane->shift)) / plane->width /
           plane->height;
}

VH_INLINE uint16_t vh_grid_mean(double sum, double unit)
{
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and this vectorizes */
    return (uint16_t)VH_MIN((int)(sum * unit + 0.5), VH_GRID_PEAK);
}

VH_INLINE uint16_t vh_grid_cell(const VhGrid *grid, int column, int row)
{
    const VhSamples *plane = &grid->plane;
    int64_t sum = 0;
    for (int y = vh_grid_first_band(grid, row); y * grid->rows < (row + 1) * plane->height;
         y += grid->band) {
        const uint8_t *samples = vh_grid_band(grid, y);
        uint32_t across = 0;
        for (int x = column * plane->width / grid->columns;
             x * grid->columns < (column + 1) * plane->width; x++)
            across += vh_load_word(samples + x * plane->step, plane->depth > 8) *
                      vh_grid_overlap(x, x + 1, column, plane->width, grid->columns);
        sum += (int64_t)across * vh_grid_overlap(y, y + grid->band, row, plane->height, grid->rows);
    }
    return vh_grid_mean((double)sum, vh_grid_unit(plane));
}

typedef void VhFillGrid(const VhGrid *grid);
VH_CPU_DECLARE(VhFillGrid, vh_fill_grid);

/* The sum of the products of two grids' cells, of which there are a multiple of 128. */
typedef int64_t VhGridProduct(const uint16_t *a, const uint16_t *b, int n_cells);
VH_CPU_DECLARE(VhGridProduct, vh_grid_product);

#endif
