/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/entry.h"

#include <math.h>
#include <string.h>

#include "compute/job.h"
#include "tools/common/console.h"
#include "tools/report/data.h"
#include "tools/report/keys.h"
#include "tools/report/moments.h"
#include "tools/report/pools.h"

static int ranking_column(const ReportLog *log, const char *key)
{
    for (int c = COLUMN_FIRST_SCORE; key && c < log->n_columns; c++)
        if (!strcmp(log->columns[c].key, key) && vh_key_meaning(key, NULL)->sense)
            return c;
    return first_quality(log);
}

/* Of a number that a damaged log may give as anything. */
static int64_t whole(double number)
{
    return (int64_t)fmin(fmax(number, 0), 1e15);
}

static int fill_shot(Shot *shot, const ReportLog *log, int column, int64_t row)
{
    const double frame = log->columns[COLUMN_FRAME].values[row];
    const double reference = log->columns[COLUMN_REFERENCE].values[row];
    *shot = (Shot){
        .row = row,
        .frame = whole(frame),
        .numbers[VH_DISTORTED] = whole(frame) + whole(-log->align_offset),
        .numbers[VH_REFERENCE] =
            whole(isnan(reference) ? frame : reference) + whole(log->align_offset),
        .time = log->columns[COLUMN_TIME].values[row],
        .quality = vh_key_meaning(log->columns[column].key, NULL)->sense *
                   log->columns[column].values[row],
    };
    for (int c = COLUMN_FIRST_SCORE; c < log->n_columns; c++)
        if (vh_values_set(&shot->scores, log->columns[c].key, log->columns[c].values[row]) < 0)
            return -ENOMEM;
    return 0;
}

static int choose_shots(ReportEntry *entry, const ReportLog *log, int column)
{
    Pools pools;
    Moment moments[MOST_MOMENTS];
    int status = pool_column(&pools, log, column);
    const int count =
        status < 0 ? status : find_moments(moments, log, column, pools.values[POOL_MEDIAN]);
    for (int i = 0; i < VH_MIN(count, MOST_SHOTS) && status == 0; i++)
        status = fill_shot(&entry->shots[entry->n_shots++], log, column, moments[i].worst);
    vh_text_add(&entry->key, log->columns[column].key);
    return entry->key.failed ? -ENOMEM : VH_MIN(count, status);
}

int report_entry_fill(ReportEntry *entry, const ReportLog *log, const char *key)
{
    report_add_data(&entry->data, log, entry->label, entry->videos);
    vh_text_add(&entry->conversion, vh_text_string(&log->conversion));
    for (int side = 0; side < 2; side++)
        vh_text_add(&entry->colour[side], vh_text_string(&log->colour[side]));
    const bool has_start = log->columns[COLUMN_FRAME].values[0] == 0;
    entry->first_time = has_start ? log->columns[COLUMN_TIME].values[0] : NAN;
    entry->by_content = isfinite(log->columns[COLUMN_REFERENCE].values[0]);
    const int column = ranking_column(log, key);
    if (entry->data.failed || (column >= 0 && choose_shots(entry, log, column) < 0))
        return vh_out_of_memory(&console);
    return 0;
}

void report_entry_free(ReportEntry *entry)
{
    for (; entry->n_shots; entry->n_shots--)
        vh_values_free(&entry->shots[entry->n_shots - 1].scores);
    VhText *const texts[] = {&entry->data, &entry->key, &entry->conversion, &entry->colour[0],
                             &entry->colour[1]};
    for (size_t i = 0; i < VH_COUNT(texts); i++)
        vh_text_free(texts[i]);
}
