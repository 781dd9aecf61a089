/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/pools.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "log/escape.h"
#include "scores/pooling.h"

const char *const pool_names[N_POOLS] = {"mean",   "harmonic_mean", "min",    "perc1", "perc5",
                                         "median", "perc95",        "perc99", "max"};
static const double percents[N_POOLS] = {NAN, NAN, 0, 1, 5, 50, 95, 99, 100};

int pool_column(Pools *pools, const ReportLog *log, int column)
{
    double *scores = malloc(log->n_frames * sizeof *scores);
    if (!scores)
        return -ENOMEM;
    int64_t count = 0;
    double sum = 0, inverse_sum = 0;
    for (int64_t row = 0; row < log->n_frames; row++) {
        const double score = log->columns[column].values[row];
        if (!isfinite(score))
            continue;
        scores[count++] = score;
        sum += score;
        inverse_sum += 1 / (score + 1);
    }
    pools->n_gaps = log->n_frames - count;
    pools->values[POOL_MEAN] = sum / (double)count;
    pools->values[POOL_HARMONIC_MEAN] = (double)count / inverse_sum - 1;
    vh_sort_scores(scores, count);
    for (int p = POOL_HARMONIC_MEAN + 1; p < N_POOLS; p++)
        pools->values[p] = count ? vh_percentile_of_sorted(scores, count, percents[p]) : NAN;
    free(scores);
    return 0;
}

#define FIRST_TITLES "encode,metric"

static bool is_pool_table(const char *head)
{
    static const char start[] = FIRST_TITLES ",mean,harmonic_mean,";
    return !strncmp(head, start, strlen(start));
}

const VhOutputKind pool_table_kind = {VH_REFUSAL("table of pooled scores"), is_pool_table};

void add_pool_titles(VhText *out)
{
    vh_text_add(out, FIRST_TITLES);
    for (int p = 0; p < N_POOLS; p++)
        vh_text_printf(out, ",%s", pool_names[p]);
    vh_text_add(out, ",gaps\n");
}

void add_pool_rows(VhText *out, const ReportLog *log, const char *label)
{
    for (int c = COLUMN_FIRST_SCORE; c < log->n_columns; c++) {
        Pools pools = {0};
        out->failed |= pool_column(&pools, log, c) < 0;
        vh_add_csv_field(out, label);
        vh_text_add(out, ",");
        vh_add_csv_field(out, log->columns[c].key);
        for (int p = 0; p < N_POOLS; p++)
            vh_text_printf(out, isfinite(pools.values[p]) ? ",%.6f" : ",", pools.values[p]);
        vh_text_printf(out, ",%" PRId64 "\n", pools.n_gaps);
    }
}
