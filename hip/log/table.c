/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void vh_sums_add(VhSums *sums, double score)
{
    if (!sums->count || score < sums->min)
        sums->min = score;
    if (!sums->count || score > sums->max)
        sums->max = score;
    sums->sum += score;
    sums->inverse_sum += 1 / (score + 1);
    sums->count++;
    sums->n_nans += isnan(score) != 0;
    sums->n_identical += score == INFINITY;
    sums->n_gaps += !isfinite(score);
}

static size_t row_size(int n_columns)
{
    return sizeof(VhRow) + n_columns * sizeof(double);
}

static int make_room(VhTable *table, int64_t capacity, int n_columns)
{
    char *rows = realloc(table->rows, capacity * row_size(n_columns));
    if (!rows)
        return -ENOMEM;
    table->rows = rows;
    table->capacity = capacity;
    return 0;
}

/* For the last column. The row that has been begun moves too. */
static void widen_rows(VhTable *table)
{
    const int last = table->n_columns - 1;
    for (int64_t i = table->n_rows - (table->n_rows == table->capacity); i >= 0; i--) {
        memmove(vh_table_row(table, i), table->rows + i * row_size(last), row_size(last));
        vh_table_row(table, i)->scores[last] = VH_MISSING;
        if (i < table->n_rows)
            vh_sums_add(&table->columns[last].sums, VH_MISSING);
    }
}

int vh_table_add_column(VhTable *table, const char *key)
{
    if (table->capacity && make_room(table, table->capacity, table->n_columns + 1) < 0)
        return -ENOMEM;
    const size_t count = (size_t)table->n_columns + 1;
    VhColumn *columns = realloc(table->columns, count * sizeof *columns);
    if (!columns)
        return -ENOMEM;
    table->columns = columns;
    char **keys = (char **)realloc((void *)table->keys, count * sizeof *keys);
    if (!keys)
        return -ENOMEM;
    table->keys = keys;
    keys[table->n_columns] = strdup(key);
    if (!keys[table->n_columns])
        return -ENOMEM;
    columns[table->n_columns++] = (VhColumn){.line = -1};
    widen_rows(table);
    return 0;
}

int vh_table_find(const VhTable *table, const char *key)
{
    for (int c = 0; c < table->n_columns; c++)
        if (!strcmp(table->keys[c], key))
            return c;
    return -1;
}

VhRow *vh_table_next_row(VhTable *table, int64_t frame)
{
    if (table->n_rows == table->capacity &&
        make_room(table, table->capacity + table->capacity / 8 + 256, table->n_columns) < 0)
        return NULL;
    VhRow *row = vh_table_row(table, table->n_rows);
    *row = (VhRow){frame, -1, NAN};
    for (int c = 0; c < table->n_columns; c++)
        row->scores[c] = VH_MISSING;
    return row;
}

/* The sums run in frame order, as libvmaf's do. */
void vh_table_commit_row(VhTable *table)
{
    VhRow *row = vh_table_row(table, table->n_rows++);
    if (row->reference_frame < 0)
        row->reference_frame = row->frame;
    for (int c = 0; c < table->n_columns; c++)
        vh_sums_add(&table->columns[c].sums, row->scores[c]);
}

static bool is_worse(double a, double b, bool highest)
{
    if (isnan(a) || isnan(b))
        return !isnan(b);
    return highest ? a > b : a < b;
}

int vh_table_worst(const VhTable *table, int column, bool highest, int count, int64_t *rows)
{
    int found = 0;
    for (int64_t row = 0; row < table->n_rows; row++) {
        const double score = vh_table_score(table, row, column);
        int place = found;
        while (place > 0 &&
               is_worse(score, vh_table_score(table, rows[place - 1], column), highest))
            place--;
        if (place == count)
            continue;
        found += found < count;
        memmove(rows + place + 1, rows + place, (found - 1 - place) * sizeof *rows);
        rows[place] = row;
    }
    return found;
}

void vh_table_free(VhTable *table)
{
    for (int c = 0; c < table->n_columns; c++) {
        free(table->keys[c]);
        free(table->columns[c].source);
    }
    free((void *)table->keys);
    free(table->columns);
    free(table->rows);
    vh_values_free(&table->aggregates);
    *table = (VhTable){0};
}
