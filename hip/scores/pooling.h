/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pooling: one score for the whole video from those of its frames. */
#ifndef VH_SCORES_POOLING_H
#define VH_SCORES_POOLING_H

#include "log/table.h"

/* Every log has those before VH_POOLING_PERCENTILE, in this order. */
typedef enum VhPoolingKind {
    VH_POOLING_MIN,
    VH_POOLING_MAX,
    VH_POOLING_MEAN,
    VH_POOLING_HARMONIC_MEAN,
    VH_POOLING_PERCENTILE,
} VhPoolingKind;

typedef struct VhPooling {
    VhPoolingKind kind;
    double percent;
    char name[32];
} VhPooling;

VhPooling vh_pooling_of_kind(VhPoolingKind kind);

/* Leaves the pooling as it was if the word is unknown. */
int vh_pooling_parse(VhPooling *pooling, const char *word, const VmafHipMessages *messages);

/* NaN if there is no row. Fails only with -ENOMEM. */
int vh_pool_column(const VhPooling *pooling, const VhTable *table, int column, double *score);

/*
 * One identical frame would make a mean infinite. So gates and closing lines leave those out,
 * unless there are no others. These give how many that is, and the score of the rest.
 */
int64_t vh_frames_left_out(const VhTable *table, int column);
int vh_pool_finite(const VhPooling *pooling, const VhTable *table, int column, double *score);

/* A key that is both a column and an aggregate means the aggregate, unless a pooling is named. */
bool vh_find_aggregate(const VhTable *table, const char *key, double *score);

/* The pooled score of a column, or an aggregate. The error for an unknown key lists the known. */
int vh_pool_key(const VhPooling *pooling, const VhTable *table, const char *key, double *score,
                const VmafHipMessages *messages);

/* For several percentiles of at least one score, none NaN. Linear between the nearest ranks. */
void vh_sort_scores(double *scores, int64_t count);
double vh_percentile_of_sorted(const double *sorted, int64_t count, double percent);

#endif
