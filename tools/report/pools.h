/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pooled values of a log's scores. */
#ifndef VH_TOOLS_REPORT_POOLS_H
#define VH_TOOLS_REPORT_POOLS_H

#include "base/output_file.h"
#include "base/text.h"
#include "log/pooling.h"

enum { POOL_MEDIAN = 5, N_POOLS = 9 };
extern const VhPooling report_pools[N_POOLS];

/* JSON's null does not tell infinity from NaN, so gaps are counted and not pooled. */
static inline int pool_column(double values[N_POOLS], const VhTable *table, int column)
{
    return vh_pool(table, column, VH_SKIP_GAPS, report_pools, N_POOLS, values);
}

extern const VhOutputKind pool_table_kind;

/* The table as CSV: the titles, and a log's row for each key. */
void add_pool_titles(VhText *out);
void add_pool_rows(VhText *out, const VhTable *table, const char *label);

#endif
