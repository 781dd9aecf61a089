/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pooling: one score for the whole video from those of its frames. */
#ifndef VH_LOG_POOLING_H
#define VH_LOG_POOLING_H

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

/* NaN for a percentile, or if there is no score. */
double vh_pool_sums(const VhSums *sums, VhPoolingKind kind);

/* The frames to leave out. */
typedef enum VhSkip {
    VH_SKIP_NONE,
    /* Those that score infinity, unless there are no others: one would make a mean infinite. */
    VH_SKIP_IDENTICAL,
    VH_SKIP_GAPS, /* all that are not finite */
} VhSkip;

int64_t vh_frames_skipped(const VhTable *table, int column, VhSkip skip);

/* Gives a score for each of `count` poolings. NaN if no frame is left. Fails only with -ENOMEM. */
int vh_pool(const VhTable *table, int column, VhSkip skip, const VhPooling *poolings, int count,
            double *scores);

/* A key that is both a column and an aggregate means the aggregate, unless a pooling is named. */
bool vh_find_aggregate(const VhTable *table, const char *key, double *score);

/* The pooled score of a column, or an aggregate. The error for an unknown key lists the known. */
int vh_pool_key(const VhPooling *pooling, const VhTable *table, const char *key, double *score,
                const VmafHipMessages *messages);

#endif
