/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/grid.h"

#include <string.h>

#include "vmafhip.h"

/* So many sums are added at once. A cell's last ones are masked, so that its loop has no tail. */
enum { LANES = 8, AHEAD = 4 };
typedef uint32_t Lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

/* The rows that are read lie too far apart for the processor to foresee. */
VH_INLINE void add_row(uint32_t *restrict sums, const uint8_t *restrict row, const uint8_t *later,
                       int count, uint16_t weight, ptrdiff_t step, bool wide)
{
    for (ptrdiff_t at = 0; at < count * step; at += 64)
        __builtin_prefetch(later + at, 0, 2);
    for (int x = 0; x < count; x++)
        sums[x] += weight * (uint32_t)vh_load_word(row + x * step, wide);
}

static void sum_down(const VhGrid *grid, int row, uint32_t *sums)
{
    const VhSamples *plane = &grid->plane;
    memset(sums, 0, (plane->width + LANES) * sizeof *sums);
    for (int y = vh_grid_first_band(grid, row); y * grid->rows < (row + 1) * plane->height;
         y += grid->band) {
        const uint8_t *samples = vh_grid_band(grid, y),
                      *later = vh_grid_band(grid, y + AHEAD * grid->band);
        const uint16_t weight = vh_grid_overlap(y, y + grid->band, row, plane->height, grid->rows);
        if (plane->step == 1)
            add_row(sums, samples, later, plane->width, weight, 1, false);
        else if (plane->step == 2 && plane->depth > 8)
            add_row(sums, samples, later, plane->width, weight, 2, true);
        else
            add_row(sums, samples, later, plane->width, weight, plane->step, plane->depth > 8);
    }
}

/* If `is_narrow`, it fits 32 bits. */
VH_INLINE int64_t sum_of(const uint32_t *sums, int count, bool is_narrow)
{
    int64_t sum = 0;
    for (int i = 0; i < count && !is_narrow; i++)
        sum += sums[i];
    if (!is_narrow)
        return sum;
    const int whole = count / LANES * LANES;
    Lanes lanes = *(const Lanes *)(sums + whole) &
                  (Lanes)((Lanes){0, 1, 2, 3, 4, 5, 6, 7} < (uint32_t)(count - whole));
#pragma clang loop unroll(disable)
    for (int i = 0; i < whole; i += LANES)
        lanes += *(const Lanes *)(sums + i);
    return __builtin_reduce_add(lanes);
}

VH_INLINE void sum_across(const VhGrid *grid, const uint32_t *sums, uint16_t *cells, bool is_narrow)
{
    enum { PIECE = 128 };
    const int columns = grid->columns;
    const int whole = grid->plane.width / columns, rest = grid->plane.width % columns;
    const double unit = vh_grid_unit(&grid->plane);
    /* A cell starts `part` of the way into sample x. */
    for (int first = 0, x = 0, part = 0; first < columns; first += PIECE) {
        const int n_cells = VH_MIN(PIECE, columns - first);
        double totals[PIECE];
        for (int i = 0; i < n_cells && !rest; i++, x += whole)
            totals[i] = (double)(sum_of(sums + x, whole, is_narrow) * columns);
        for (int i = 0; i < n_cells && rest; i++) {
            const bool carries = part + rest >= columns;
            const int count = whole + carries, next_part = part + rest - (carries ? columns : 0);
            totals[i] = (double)(sum_of(sums + x, count, is_narrow) * columns -
                                 (int64_t)sums[x] * part + (int64_t)sums[x + count] * next_part);
            x += count;
            part = next_part;
        }
        for (int i = 0; i < n_cells; i++)
            cells[first + i] = vh_grid_mean(totals[i], unit);
    }
}

void VH_CPU_NAME(vh_fill_grid)(const VhGrid *grid)
{
    const VhSamples *plane = &grid->plane;
    const int64_t largest = (int64_t)VH_DIV_UP(plane->width, grid->columns) * plane->height
                            << (plane->depth > 8 ? 16 : 8);
    uint32_t sums[VMAFHIP_MAX_SIDE + LANES];
    for (int row = 0; row < grid->rows; row++) {
        uint16_t *cells = grid->cells + (ptrdiff_t)row * grid->columns;
        sum_down(grid, row, sums);
        if (largest <= UINT32_MAX)
            sum_across(grid, sums, cells, true);
        else
            sum_across(grid, sums, cells, false);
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
