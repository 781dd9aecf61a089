/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int vh_table_add_column(VhTable *table, const char *key)
{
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
    return 0;
}

int vh_table_find(const VhTable *table, const char *key)
{
    for (int c = 0; c < table->n_columns; c++)
        if (!strcmp(table->keys[c], key))
            return c;
    return -1;
}

double *vh_table_next_row(VhTable *table)
{
    const size_t width = 1 + (size_t)table->n_columns;
    if (table->n_rows == table->capacity) {
        const int64_t capacity = table->capacity + table->capacity / 8 + 256;
        double *rows = realloc(table->rows, capacity * width * sizeof *rows);
        if (!rows)
            return NULL;
        table->rows = rows;
        if (table->has_reference_frames) {
            int64_t *numbers = realloc(table->reference_frames, capacity * sizeof *numbers);
            if (!numbers)
                return NULL;
            table->reference_frames = numbers;
        }
        table->capacity = capacity;
    }
    return table->rows + table->n_rows * width;
}

/* The sums run in frame order, as libvmaf's do. */
void vh_table_commit_row(VhTable *table)
{
    const double *scores = vh_table_row(table, table->n_rows) + 1;
    for (int c = 0; c < table->n_columns; c++) {
        VhColumn *column = &table->columns[c];
        if (!table->n_rows || scores[c] < column->min)
            column->min = scores[c];
        if (!table->n_rows || scores[c] > column->max)
            column->max = scores[c];
        column->sum += scores[c];
        column->inverse_sum += 1 / (scores[c] + 1);
        column->n_nans += isnan(scores[c]) != 0;
        column->n_identical += scores[c] == INFINITY;
    }
    table->n_rows++;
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
        const double score = vh_table_row(table, row)[1 + column];
        int place = found;
        while (place > 0 &&
               is_worse(score, vh_table_row(table, rows[place - 1])[1 + column], highest))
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
    free(table->reference_frames);
    vh_values_free(&table->aggregates);
    *table = (VhTable){0};
}
