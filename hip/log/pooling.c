/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/pooling.h"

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

/* Linear between the nearest ranks. */
static double percentile(const double *sorted, int64_t count, double percent)
{
    double rank;
    const double weight = modf(percent * (double)(count - 1) / 100, &rank);
    const double *pair = sorted + (int64_t)rank;
    return weight == 0 || isinf(pair[0]) ? pair[0] : pair[0] + weight * (pair[1] - pair[0]);
}

double vh_pool_sums(const VhSums *sums, VhPoolingKind kind)
{
    const double count = (double)sums->count;
    const double scores[] = {sums->min, sums->max, sums->sum / count, count / sums->inverse_sum - 1,
                             NAN};
    return sums->count ? scores[kind] : NAN;
}

int64_t vh_frames_skipped(const VhTable *table, int column, VhSkip skip)
{
    const VhSums *sums = &table->columns[column].sums;
    if (skip == VH_SKIP_IDENTICAL)
        return sums->n_identical < sums->count ? sums->n_identical : 0;
    return skip == VH_SKIP_GAPS ? sums->n_gaps : 0;
}

/* Of the scores that are not skipped. Those go to `kept` too, unless it is NULL. */
static VhSums sum_up(const VhTable *table, int column, VhSkip skip, double *kept)
{
    const bool skips = vh_frames_skipped(table, column, skip);
    if (!skips && !kept)
        return table->columns[column].sums;
    VhSums sums = {0};
    for (int64_t row = 0; row < table->n_rows; row++) {
        const double score = vh_table_score(table, row, column);
        if (skips && (skip == VH_SKIP_GAPS ? !isfinite(score) : score == INFINITY))
            continue;
        if (kept)
            kept[sums.count] = score;
        vh_sums_add(&sums, score);
    }
    return sums;
}

int vh_pool(const VhTable *table, int column, VhSkip skip, const VhPooling *poolings, int count,
            double *scores)
{
    bool sorts = false;
    for (int p = 0; p < count; p++)
        sorts |= poolings[p].kind == VH_POOLING_PERCENTILE && table->n_rows;
    double *sorted = sorts ? malloc(table->n_rows * sizeof *sorted) : NULL;
    VhSums sums = sum_up(table, column, skip, sorted);
    /* Below -1, the harmonic mean can exceed every score. Logs and calls keep libvmaf's. */
    if (skip != VH_SKIP_NONE && sums.min < -1)
        sums.inverse_sum = NAN;
    const bool has_ranks = sorted && sums.count && !sums.n_nans;
    if (has_ranks)
        qsort(sorted, sums.count, sizeof *sorted, ascending);
    for (int p = 0; p < count; p++)
        scores[p] = has_ranks && poolings[p].kind == VH_POOLING_PERCENTILE
                        ? percentile(sorted, sums.count, poolings[p].percent)
                        : vh_pool_sums(&sums, poolings[p].kind);
    free(sorted);
    return sorts && !sorted ? -ENOMEM : 0;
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
        return vh_pool(table, column, VH_SKIP_NONE, pooling, 1, score) < 0
                   ? vh_out_of_memory(messages)
                   : 0;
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
