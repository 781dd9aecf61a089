/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The scores of a run: a row for each scored frame, a column for each key. */
#ifndef VH_LOG_TABLE_H
#define VH_LOG_TABLE_H

#include "base/message.h"
#include "log/named_values.h"

/* The aggregates of pairing by content. */
#define VH_DROPPED "dropped_frames"
#define VH_REPEATED "repeated_frames"

typedef struct VhColumn {
    int line; /* the column that heads the closing line with this one in it, or -1 */
    bool is_model;
    char *source; /* a model's version or path, or NULL; the table frees it */
    double min, max, sum, inverse_sum;
    int64_t n_nans;
    int64_t n_identical; /* frames that score infinity, as some metrics do for equal pictures */
} VhColumn;

/* Starts as zeros. All columns come before the first row. */
typedef struct VhTable {
    int n_columns;
    char **keys;
    VhColumn *columns;
    int64_t first_frame, frame_step;
    int64_t n_rows, capacity;
    double *rows; /* for each: the frame's time, then its scores */
    bool has_reference_frames;
    int64_t *reference_frames; /* for each row, when pairing by content */
    VhNamedValues aggregates;  /* scores of the whole video that no pooling of its frames gives */
} VhTable;

int vh_table_add_column(VhTable *table, const char *key);
/* The column, or -1. */
int vh_table_find(const VhTable *table, const char *key);

/* Room for the next row, which counts only once it is filled and committed. NULL if short. */
double *vh_table_next_row(VhTable *table);
void vh_table_commit_row(VhTable *table);

static inline const double *vh_table_row(const VhTable *table, int64_t row)
{
    return table->rows + row * (1 + table->n_columns);
}

static inline int64_t vh_round_up(int64_t frame, int64_t step)
{
    return (frame + step - 1) / step * step;
}

static inline int64_t vh_table_frame(const VhTable *table, int64_t row)
{
    return table->first_frame + row * table->frame_step;
}

/* Finds up to `count` rows with the lowest (or highest) scores, the worst first. NaN is worst. */
int vh_table_worst(const VhTable *table, int column, bool highest, int count, int64_t *rows);

void vh_table_free(VhTable *table);

#endif
