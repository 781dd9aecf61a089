/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The scores of a run: a row for each scored frame, a column for each key. */
#ifndef VH_LOG_TABLE_H
#define VH_LOG_TABLE_H

#include "base/message.h"
#include "log/named_values.h"

/* The aggregates of pairing by content. */
#define VH_DROPPED "dropped_frames"
#define VH_REPEATED "repeated_frames"

/* The note that counts the distorted frames without a partner. */
#define VH_UNSCORED "unscored_frames"
/* The same for those before the first pair. */
#define VH_LEADER "leader_frames"
/* The same for frames that were scored again, since the GPU had lost work. */
#define VH_RESCORED "rescored_frames"

/* In place of a score that a frame lacks. It is a NaN, but none that arithmetic gives. */
#define VH_MISSING __builtin_nan("0x4e41")

static inline bool vh_is_missing(double score)
{
    const union {
        double score;
        uint64_t bits;
    } given = {score}, missing = {VH_MISSING};
    return given.bits == missing.bits;
}

/* What pooling needs of some scores, percentiles aside. Starts as zeros. */
typedef struct VhSums {
    double min, max, sum, inverse_sum;
    int64_t count, n_nans;
    int64_t n_identical; /* frames that score infinity, as some metrics do for equal pictures */
    int64_t n_gaps;      /* all that are not finite */
} VhSums;

void vh_sums_add(VhSums *sums, double score);

typedef struct VhColumn {
    int line; /* the first column of the closing line that shows this one, or -1 */
    bool is_model;
    bool is_unpooled; /* the log gives it no pooled values */
    char *source;     /* a model's version or path, or NULL; the table frees it */
    VhSums sums;
} VhColumn;

typedef struct VhRow {
    int64_t frame, reference_frame;
    double time; /* NaN if it is not known */
    double scores[];
} VhRow;

/* Starts as zeros. */
typedef struct VhTable {
    int n_columns;
    char **keys;
    VhColumn *columns;
    int64_t frame_step; /* n_subsample, or 0 if it is not known */
    int64_t n_rows, capacity;
    char *rows;
    bool has_reference_frames; /* the log shows them */
    VhNamedValues aggregates;  /* scores of the whole video that no pooling of its frames gives */
} VhTable;

/* Its scores are missing in the rows that are there, which may move. */
int vh_table_add_column(VhTable *table, const char *key);
/* The column, or -1. */
int vh_table_find(const VhTable *table, const char *key);

/*
 * Begins the row after the last, with no time and no scores. NULL if memory is short. It counts
 * once it is committed, and a reference frame that is still -1 then becomes the frame's own number.
 */
VhRow *vh_table_next_row(VhTable *table, int64_t frame);
void vh_table_commit_row(VhTable *table);

static inline VhRow *vh_table_row(const VhTable *table, int64_t row)
{
    return (VhRow *)(table->rows + row * (sizeof(VhRow) + table->n_columns * sizeof(double)));
}

static inline double vh_table_score(const VhTable *table, int64_t row, int column)
{
    return vh_table_row(table, row)->scores[column];
}

static inline int64_t vh_round_up(int64_t frame, int64_t step)
{
    return (frame + step - 1) / step * step;
}

/* Finds up to `count` rows with the lowest (or highest) scores, the worst first. NaN is worst. */
int vh_table_worst(const VhTable *table, int column, bool highest, int count, int64_t *rows);

void vh_table_free(VhTable *table);

#endif
