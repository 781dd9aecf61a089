/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/sums/row_sums.h"

#include <string.h>

/* Enough independent sums to hide the latency of an addition. */
enum { QUAD = 4, ROWS_AT_ONCE = 2 * QUAD };

typedef float Quad __attribute__((vector_size(QUAD * sizeof(float)), aligned(sizeof(float))));

/* Adds a square of terms, a column at a time, onto the sums of its four rows. */
static inline Quad add_square(Quad sums, const float *terms, ptrdiff_t stride)
{
    const Quad a = *(const Quad *)terms, b = *(const Quad *)(terms + stride);
    const Quad c = *(const Quad *)(terms + 2 * stride), d = *(const Quad *)(terms + 3 * stride);
    const Quad top_left = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Quad top_right = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const Quad bottom_left = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const Quad bottom_right = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    sums += __builtin_shufflevector(top_left, bottom_left, 0, 1, 4, 5);
    sums += __builtin_shufflevector(top_left, bottom_left, 2, 3, 6, 7);
    sums += __builtin_shufflevector(top_right, bottom_right, 0, 1, 4, 5);
    return sums + __builtin_shufflevector(top_right, bottom_right, 2, 3, 6, 7);
}

void vh_add_rows(VhRowSums rows)
{
    const ptrdiff_t stride = rows.stride;
    const int whole_rows = rows.n_rows / ROWS_AT_ONCE * ROWS_AT_ONCE;
    const int whole_columns = rows.width / QUAD * QUAD;
    for (int y = 0; y < whole_rows; y += ROWS_AT_ONCE) {
        Quad sums[2];
        memcpy(sums, rows.sums + y, sizeof sums);
        for (int x = 0; x < whole_columns; x += QUAD) {
            sums[0] = add_square(sums[0], rows.terms + y * stride + x, stride);
            sums[1] = add_square(sums[1], rows.terms + (y + QUAD) * stride + x, stride);
        }
        memcpy(rows.sums + y, sums, sizeof sums);
    }
    for (int y = 0; y < rows.n_rows; y++) {
        float sum = rows.sums[y];
        for (int x = y < whole_rows ? whole_columns : 0; x < rows.width; x++)
            sum += rows.terms[y * stride + x];
        rows.sums[y] = sum;
    }
}

float vh_sum_in_order(const float *values, int count, int step)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[(ptrdiff_t)i * step];
    return sum;
}
