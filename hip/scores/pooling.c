/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/pooling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/option_syntax.h"
#include "base/text.h"

static const char *const names[] = {"min", "max", "mean", "harmonic_mean", "median"};

VhPooling vh_pooling_of_kind(VhPoolingKind kind)
{
    VhPooling pooling = {.kind = kind, .percent = 50};
    (void)snprintf(pooling.name, sizeof pooling.name, "%s", names[kind]);
    return pooling;
}

/* Not strncasecmp, for which I and i differ in a Turkish locale. Gives what follows, or NULL. */
static const char *after_prefix(const char *word, const char *prefix)
{
    for (; *prefix; word++, prefix++)
        if (*prefix != (*word >= 'A' && *word <= 'Z' ? *word - 'A' + 'a' : *word))
            return NULL;
    return word;
}

int vh_pooling_parse(VhPooling *pooling, const char *word, const VmafHipMessages *messages)
{
    for (VhPoolingKind kind = VH_POOLING_MIN; kind <= VH_POOLING_PERCENTILE; kind++) {
        const char *rest = after_prefix(word, names[kind]);
        if (rest && !*rest) {
            *pooling = vh_pooling_of_kind(kind);
            return 0;
        }
    }
    const char *digits = after_prefix(word, "perc");
    double percent;
    if (!digits || digits[strspn(digits, "0123456789.")] || !vh_parse_number(digits, &percent) ||
        percent > 100)
        return vh_fail(messages, -EINVAL,
                       "unknown pool '%s'. Known: mean, min, max, harmonic_mean, median, and percN "
                       "with N from 0 to 100",
                       word);
    *pooling = (VhPooling){.kind = VH_POOLING_PERCENTILE, .percent = percent};
    vh_snprintf(pooling->name, sizeof pooling->name, "perc%.15g", percent);
    return 0;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

void vh_sort_scores(double *scores, int64_t count)
{
    qsort(scores, count, sizeof *scores, ascending);
}

double vh_percentile_of_sorted(const double *sorted, int64_t count, double percent)
{
    double rank;
    const double weight = modf(percent * (double)(count - 1) / 100, &rank);
    const double *pair = sorted + (int64_t)rank;
    return weight == 0 || isinf(pair[0]) ? pair[0] : pair[0] + weight * (pair[1] - pair[0]);
}

static int percentile(const VhTable *table, int column, double percent, double *score)
{
    double *sorted = malloc(table->n_rows * sizeof *sorted);
    if (!sorted)
        return -ENOMEM;
    for (int64_t row = 0; row < table->n_rows; row++)
        sorted[row] = vh_table_row(table, row)[1 + column];
    vh_sort_scores(sorted, table->n_rows);
    *score = vh_percentile_of_sorted(sorted, table->n_rows, percent);
    free(sorted);
    return 0;
}

int vh_pool_column(const VhPooling *pooling, const VhTable *table, int column, double *score)
{
    const VhColumn *c = &table->columns[column];
    const double count = (double)table->n_rows;
    *score = NAN;
    if (!table->n_rows)
        return 0;
    switch (pooling->kind) {
    case VH_POOLING_MIN:
        *score = c->min;
        break;
    case VH_POOLING_MAX:
        *score = c->max;
        break;
    case VH_POOLING_MEAN:
        *score = c->sum / count;
        break;
    case VH_POOLING_HARMONIC_MEAN:
        *score = count / c->inverse_sum - 1;
        break;
    case VH_POOLING_PERCENTILE:
        return c->n_nans ? 0 : percentile(table, column, pooling->percent, score);
    }
    return 0;
}

int64_t vh_frames_left_out(const VhTable *table, int column)
{
    const int64_t n_identical = table->columns[column].n_identical;
    return n_identical < table->n_rows ? n_identical : 0;
}

int vh_pool_finite(const VhPooling *pooling, const VhTable *table, int column, double *score)
{
    if (!vh_frames_left_out(table, column))
        return vh_pool_column(pooling, table, column, score);
    VhTable finite = {0};
    int status = vh_table_add_column(&finite, "");
    for (int64_t i = 0; i < table->n_rows && status == 0; i++) {
        const double value = vh_table_row(table, i)[1 + column];
        double *row = vh_table_next_row(&finite);
        if (!row) {
            status = -ENOMEM;
        } else if (value != INFINITY) {
            row[1] = value;
            vh_table_commit_row(&finite);
        }
    }
    *score = NAN;
    if (status == 0)
        status = vh_pool_column(pooling, &finite, 0, score);
    vh_table_free(&finite);
    return status;
}

bool vh_find_aggregate(const VhTable *table, const char *key, double *score)
{
    const VhNamedValue *aggregate = vh_values_find(&table->aggregates, key);
    if (aggregate)
        *score = aggregate->value;
    return aggregate != NULL;
}

int vh_pool_key(const VhPooling *pooling, const VhTable *table, const char *key, double *score,
                const VmafHipMessages *messages)
{
    const VhNamedValues *aggregates = &table->aggregates;
    const int column = vh_table_find(table, key);
    if (column >= 0)
        return vh_pool_column(pooling, table, column, score) < 0 ? vh_out_of_memory(messages) : 0;
    if (vh_find_aggregate(table, key, score))
        return 0;
    VhText known = {0};
    for (int c = 0; c < table->n_columns; c++)
        vh_text_list(&known, table->keys[c]);
    for (int i = 0; i < aggregates->count; i++)
        vh_text_list(&known, aggregates->items[i].name);
    vh_message(messages, VMAFHIP_ERROR, "this run has no key '%s'. It has: %s", key,
               vh_text_string(&known));
    vh_text_free(&known);
    return -EINVAL;
}
