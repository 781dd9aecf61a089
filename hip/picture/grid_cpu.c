/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/grid.h"

#include <string.h>

#include "vmafhip.h"

VH_INLINE void add_row(uint32_t *restrict sums, const uint8_t *restrict row, int count,
                       uint16_t weight, ptrdiff_t step, bool wide)
{
    for (int x = 0; x < count; x++)
        sums[x] += weight * (uint32_t)vh_load_word(row + x * step, wide);
}

static void sum_down(const VhGrid *grid, int row, uint32_t *sums)
{
    const VhSamples *plane = &grid->plane;
    memset(sums, 0, (plane->width + 1) * sizeof *sums);
    for (int y = vh_grid_first_band(grid, row); y * grid->rows < (row + 1) * plane->height;
         y += grid->band) {
        const uint8_t *samples = vh_grid_band(grid, y);
        const uint16_t weight = vh_grid_overlap(y, y + grid->band, row, plane->height, grid->rows);
        if (plane->step == 1)
            add_row(sums, samples, plane->width, weight, 1, false);
        else if (plane->step == 2 && plane->depth > 8)
            add_row(sums, samples, plane->width, weight, 2, true);
        else
            add_row(sums, samples, plane->width, weight, plane->step, plane->depth > 8);
    }
}

static void sum_across(const VhGrid *grid, const uint32_t *sums, uint16_t *cells)
{
    const int columns = grid->columns;
    const int whole = grid->plane.width / columns, rest = grid->plane.width % columns;
    const double unit = vh_grid_unit(&grid->plane);
    /* A cell starts `part` of the way into sample x. */
    for (int column = 0, x = 0, part = 0; column < columns; column++) {
        const bool carries = part + rest >= columns;
        const int count = whole + carries, next_part = part + rest - (carries ? columns : 0);
        int64_t sum = 0;
#pragma clang loop vectorize_width(4) interleave_count(1)
        for (int i = 0; i < count; i++)
            sum += sums[x + i];
        cells[column] = vh_grid_mean(
            sum * columns - (int64_t)sums[x] * part + (int64_t)sums[x + count] * next_part, unit);
        x += count;
        part = next_part;
    }
}

void VH_CPU_NAME(vh_fill_grid)(const VhGrid *grid)
{
    uint32_t sums[VMAFHIP_MAX_SIDE + 1];
    for (int row = 0; row < grid->rows; row++) {
        sum_down(grid, row, sums);
        sum_across(grid, sums, grid->cells + (ptrdiff_t)row * grid->columns);
    }
}

int64_t VH_CPU_NAME(vh_grid_product)(const uint16_t *a, const uint16_t *b, int n_cells)
{
    enum { RUN = 128 }; /* so many products fit 31 bits */
    int64_t total = 0;
    for (int first = 0; first < n_cells; first += RUN) {
        int32_t sum = 0;
        for (int i = first; i < first + RUN; i++)
            sum += (int16_t)a[i] * (int16_t)b[i];
        total += sum;
    }
    return total;
}
