/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pooling: one score for the whole video from those of its frames. */
#ifndef VH_CORE_POOL_H
#define VH_CORE_POOL_H

#include "core/table.h"

/* Every log has those before VH_POOL_PERCENTILE, in this order. */
typedef enum VhPoolKind {
    VH_POOL_MIN,
    VH_POOL_MAX,
    VH_POOL_MEAN,
    VH_POOL_HARMONIC_MEAN,
    VH_POOL_PERCENTILE,
} VhPoolKind;

typedef struct VhPool {
    VhPoolKind kind;
    double percent;
    char name[32];
} VhPool;

VhPool vh_pool_of_kind(VhPoolKind kind);

/* Leaves the pool as it was if the word is unknown. */
int vh_pool_parse(VhPool *pool, const char *word, const VmafHipMessages *messages);

/* NaN if there is no row. Fails only with -ENOMEM. */
int vh_pool_column(const VhPool *pool, const VhTable *table, int column, double *score);

/* For several percentiles of at least one score, none NaN. Linear between the nearest ranks. */
void vh_sort_scores(double *scores, int64_t count);
double vh_percentile_of_sorted(const double *sorted, int64_t count, double percent);

#endif
