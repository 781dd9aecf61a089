/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pooled values of a log's scores. */
#ifndef VH_TOOLS_REPORT_POOLS_H
#define VH_TOOLS_REPORT_POOLS_H

#include "base/output_file.h"
#include "tools/report/log.h"

enum { POOL_MEAN = 0, POOL_HARMONIC_MEAN = 1, POOL_MEDIAN = 5, N_POOLS = 9 };
extern const char *const pool_names[N_POOLS];

typedef struct Pools {
    double values[N_POOLS]; /* NaN if every frame is a gap */
    int64_t n_gaps;
} Pools;

/* JSON's null does not tell infinity from NaN, so gaps are counted and not pooled. */
int pool_column(Pools *pools, const ReportLog *log, int column);

extern const VhOutputKind pool_table_kind;

/* The table as CSV: the titles, and a log's row for each key. */
void add_pool_titles(VhText *out);
void add_pool_rows(VhText *out, const ReportLog *log, const char *label);

#endif
