/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What matching knows a frame by: the mean luma of each cell of a grid. */
#ifndef VH_MATCH_SIGNATURE_H
#define VH_MATCH_SIGNATURE_H

#include "picture/grid.h"

enum { VH_SIGNATURE_COLUMNS = 128, VH_SIGNATURE_ROWS = 72 };

/* Means are in steps of 8 bits, and variances in their squares. */
typedef struct VhSignature {
    const uint16_t *cells;
    int columns, rows;
    double mean, variance;
    VhCpuLevel level;
} VhSignature;

enum { VH_CELLS_A_STEP = 1 << (VH_GRID_DEPTH - 8) };

/* The cells must outlive it. */
VhSignature vh_signature_of(const uint16_t *cells, int columns, int rows, VhCpuLevel level);

/* One that has its own cells, and is freed by free(). NULL if memory is short. */
VhSignature *vh_signature_copy(const VhSignature *signature);

double vh_covariance(const VhSignature *a, const VhSignature *b);

/* The variance of their difference. */
static inline double vh_change(const VhSignature *a, const VhSignature *b)
{
    const double change = a->variance + b->variance - 2 * vh_covariance(a, b);
    return VH_MAX(change, 0);
}

/* The covariance of the changes from a[0] to a[1] and from b[0] to b[1]. */
static inline double vh_joint_change(const VhSignature *const a[2], const VhSignature *const b[2])
{
    return vh_covariance(a[1], b[1]) - vh_covariance(a[1], b[0]) - vh_covariance(a[0], b[1]) +
           vh_covariance(a[0], b[0]);
}

/* What no change of brightness and contrast explains, so that a fade's frames all match alike. */
static inline double vh_mismatch(const VhSignature *distorted, const VhSignature *reference,
                                 double covariance)
{
    const bool related = covariance > 0 && reference->variance > 0;
    const double rest =
        distorted->variance - (related ? covariance * covariance / reference->variance : 0);
    return VH_MAX(rest, 0);
}

#endif
