/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/signature.h"

#include <stdlib.h>
#include <string.h>

VhSignature vh_signature_of(const uint16_t *cells, int columns, int rows, VhCpuLevel level)
{
    uint32_t sum = 0;
    for (int i = 0; i < columns * rows; i++)
        sum += cells[i];
    VhSignature signature = {cells, columns, rows, (double)sum / (columns * rows) / VH_CELLS_A_STEP,
                             .level = level};
    signature.variance = vh_covariance(&signature, &signature);
    return signature;
}

VhSignature *vh_signature_copy(const VhSignature *signature)
{
    const size_t size = sizeof *signature->cells * signature->columns * signature->rows;
    VhSignature *copy = malloc(sizeof *copy + size);
    if (copy) {
        *copy = *signature;
        copy->cells = memcpy(copy + 1, signature->cells, size);
    }
    return copy;
}

double vh_covariance(const VhSignature *a, const VhSignature *b)
{
    static VhGridProduct *const variants[] = VH_CPU_VARIANTS(vh_grid_product);
    const int n_cells = a->columns * a->rows;
    const double product = (double)variants[a->level](a->cells, b->cells, n_cells);
    return product / n_cells / (VH_CELLS_A_STEP * VH_CELLS_A_STEP) - a->mean * b->mean;
}
