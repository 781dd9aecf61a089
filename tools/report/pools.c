/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/pools.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "log/escape.h"

const VhPooling report_pools[N_POOLS] = {
    {VH_POOLING_MEAN, 0, "mean"},
    {VH_POOLING_HARMONIC_MEAN, 0, "harmonic_mean"},
    {VH_POOLING_MIN, 0, "min"},
    {VH_POOLING_PERCENTILE, 1, "perc1"},
    {VH_POOLING_PERCENTILE, 5, "perc5"},
    {VH_POOLING_PERCENTILE, 50, "median"},
    {VH_POOLING_PERCENTILE, 95, "perc95"},
    {VH_POOLING_PERCENTILE, 99, "perc99"},
    {VH_POOLING_MAX, 0, "max"},
};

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
        vh_text_printf(out, ",%s", report_pools[p].name);
    vh_text_add(out, ",gaps\n");
}

void add_pool_rows(VhText *out, const VhTable *table, const char *label)
{
    for (int c = 0; c < table->n_columns; c++) {
        double values[N_POOLS];
        out->failed |= pool_column(values, table, c) < 0;
        vh_add_csv_field(out, label);
        vh_text_add(out, ",");
        vh_add_csv_field(out, table->keys[c]);
        for (int p = 0; p < N_POOLS; p++)
            vh_text_printf(out, isfinite(values[p]) ? ",%.6f" : ",", values[p]);
        vh_text_printf(out, ",%" PRId64 "\n", table->columns[c].sums.n_gaps);
    }
}
