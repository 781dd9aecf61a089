/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/signature.h"

#include <math.h>
#include <string.h>

#include "compute/portable.h"

enum { COLUMNS = VH_SIGNATURE_COLUMNS, ROWS = VH_SIGNATURE_ROWS, PIECE = 2048 };
/* A mismatch below this is noise. */
#define NOISE 0.01

typedef uint16_t LooseWord __attribute__((aligned(1), may_alias));

/* How much of a sample lies in a cell, in parts of which a sample has `n_cells`. */
static int overlap(int sample, int cell, int n_samples, int n_cells)
{
    return VH_MIN((sample + 1) * n_cells, (cell + 1) * n_samples) -
           VH_MAX(sample * n_cells, cell * n_samples);
}

VH_INLINE void add_row(uint32_t *restrict sums, const uint8_t *row, int count, uint16_t weight,
                       bool wide)
{
    for (int x = 0; x < count; x++)
        sums[x] += weight * (uint32_t)(wide ? ((const LooseWord *)row)[x] : row[x]);
}

static void sum_cell_row(const VmafHipFormat *format, const VmafHipFrame *frame, int row,
                         double *cells)
{
    const int width = format->width, height = format->height;
    for (int left = 0; left < width; left += PIECE) {
        const int count = VH_MIN(PIECE, width - left);
        uint32_t sums[PIECE];
        memset(sums, 0, count * sizeof *sums);
        for (int y = row * height / ROWS; y * ROWS < (row + 1) * height; y++) {
            const uint8_t *samples = (const uint8_t *)frame->data[0] + y * frame->linesize[0];
            if (format->depth > 8)
                add_row(sums, samples + 2 * (ptrdiff_t)left, count, overlap(y, row, height, ROWS),
                        true);
            else
                add_row(sums, samples + left, count, overlap(y, row, height, ROWS), false);
        }
        for (int cell = left * COLUMNS / width; cell * width < (left + count) * COLUMNS; cell++) {
            const int end = VH_MIN(VH_DIV_UP((cell + 1) * width, COLUMNS), left + count);
            uint64_t sum = 0;
            for (int x = VH_MAX(cell * width / COLUMNS, left); x < end; x++)
                sum += (uint64_t)sums[x - left] * overlap(x, cell, width, COLUMNS);
            cells[cell] += (double)sum;
        }
    }
}

/* In a fixed order, and with the rounding of floats confined to a row. */
static double mean_product(const float *a, const float *b)
{
    enum { LANES = 16 };
    double total = 0;
    for (int first = 0; first < VH_SIGNATURE_CELLS; first += COLUMNS) {
        float sums[LANES] = {0};
        for (int i = first; i < first + COLUMNS; i += LANES)
            for (int lane = 0; lane < LANES; lane++)
                sums[lane] += a[i + lane] * b[i + lane];
        for (int lane = 0; lane < LANES / 4; lane++)
            total += (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
    }
    return total / VH_SIGNATURE_CELLS;
}

void vh_signature_make(VhSignature *signature, const VmafHipFormat *format,
                       const VmafHipFrame *frame)
{
    const double unit =
        ldexp(1.0 / format->width / format->height, 8 - format->depth - format->shift);
    double sum = 0;
    for (int row = 0; row < ROWS; row++) {
        double cells[COLUMNS] = {0};
        sum_cell_row(format, frame, row, cells);
        for (int column = 0; column < COLUMNS; column++)
            sum += signature->cells[row * COLUMNS + column] = (float)(cells[column] * unit);
    }
    for (int i = 0; i < VH_SIGNATURE_CELLS; i++)
        signature->cells[i] -= (float)(sum / VH_SIGNATURE_CELLS);
    signature->variance = mean_product(signature->cells, signature->cells);
}

double vh_signature_mismatch(const VhSignature *distorted, const VhSignature *reference)
{
    const double covariance = fmax(mean_product(distorted->cells, reference->cells), 0);
    const double explained = covariance * covariance / fmax(reference->variance, NOISE);
    return NOISE + fmax(distorted->variance - explained, 0);
}
