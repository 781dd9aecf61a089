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

/* Of a number that a damaged log may give as anything. */
static int64_t whole(double number)
{
    return (int64_t)fmin(fmax(number, 0), 1e15);
}

static int fill_worst(WorstFrame *worst, const VhLog *log, int column, int64_t index)
{
    const VhTable *table = &log->table;
    const VhRow *row = vh_table_row(table, index);
    const double offset = vh_values_get(&log->notes, "align_offset", 0);
    *worst = (WorstFrame){
        .row = index,
        .frame = row->frame,
        .numbers[VH_DISTORTED] = row->frame + whole(-offset),
        .numbers[VH_REFERENCE] = row->reference_frame + whole(offset),
        .time = row->time,
        .quality = vh_key_meaning(table->keys[column], NULL)->sense * row->scores[column],
    };
    for (int c = 0; c < table->n_columns; c++)
        if (vh_values_set(&worst->scores, table->keys[c], row->scores[c]) < 0)
            return -ENOMEM;
    return 0;
}

static int choose_worst(ReportEntry *entry, const VhLog *log, int column)
{
    double median;
    Moment moments[MOST_MOMENTS];
    int status = vh_pool(&log->table, column, VH_SKIP_GAPS, &report_pools[POOL_MEDIAN], 1, &median);
    const int count = status < 0 ? status : find_moments(moments, &log->table, column, median);
    for (int i = 0; i < VH_MIN(count, MOST_PICTURED) && status == 0; i++)
        status = fill_worst(&entry->worst[entry->n_worst++], log, column, moments[i].worst);
    vh_text_add(&entry->key, log->table.keys[column]);
    return entry->key.failed ? -ENOMEM : VH_MIN(count, status);
}

/* As the filter's options take them. RGB follows from the pixel format, and no option sets it. */
static void add_colour(VhText *text, const VhLog *log, const char *role)
{
    const char *tag;
    json_t *tags = json_object_get(log->members[VH_MEMBER_COLOUR], role), *name;
    json_object_foreach(tags, tag, name)
    {
        if (json_is_string(name) && strcmp(tag, "guessed") != 0 && !vh_json_is(name, "rgb"))
            vh_text_printf(text, "%s%s=%s", text->length ? "|" : "", tag, json_string_value(name));
    }
}

int report_entry_fill(ReportEntry *entry, const VhLog *log, const char *key)
{
    report_add_data(&entry->data, log, entry);
    vh_text_add(&entry->conversion, vh_log_text(log, VH_MEMBER_CONVERSION));
    add_colour(&entry->colour[VH_DISTORTED], log, "distorted");
    add_colour(&entry->colour[VH_REFERENCE], log, "reference");
    entry->pairs_by_time = !log->table.has_reference_frames && log_has_warning(log, "timing");
    int column = key && vh_key_meaning(key, NULL)->sense ? vh_table_find(&log->table, key) : -1;
    if (column < 0)
        column = first_quality(&log->table);
    if (entry->data.failed || (column >= 0 && choose_worst(entry, log, column) < 0))
        return vh_out_of_memory(&console);
    return 0;
}

void report_entry_free(ReportEntry *entry)
{
    for (; entry->n_worst; entry->n_worst--)
        vh_values_free(&entry->worst[entry->n_worst - 1].scores);
    VhText *const texts[] = {&entry->data, &entry->key, &entry->conversion, &entry->colour[0],
                             &entry->colour[1]};
    for (size_t i = 0; i < VH_COUNT(texts); i++)
        vh_text_free(texts[i]);
}
