/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libvmaf's float sums: each row from left to right, then the rows from top to bottom. The rounding
 * is part of the score, so the speed comes from adding many rows at once. A metric leaves its row
 * sums in its results, and adds them up in reduce.
 */
#ifndef VH_METRICS_COMMON_SUMS_ROW_SUMS_H
#define VH_METRICS_COMMON_SUMS_ROW_SUMS_H

#include "compute/portable.h"

typedef struct VhRowSums {
    const float *terms; /* on a GPU, each row is padded to whole, aligned runs of 16 bytes */
    int width, n_rows, stride;
    float *sums; /* by row */
} VhRowSums;

/* A kernel that calls vh_sum_rows gives each row a thread. */
enum { VH_ROW_SUM_THREADS = 32 };

/* CPU: adds each row's terms onto its sum, so a row may come in pieces. Fastest with 8 N rows. */
void vh_add_rows(VhRowSums rows);

/* values[0] + values[step] + ..., in that order */
float vh_sum_in_order(const float *values, int count, int step);

#endif
