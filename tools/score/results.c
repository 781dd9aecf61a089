/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/results.h"

#include <math.h>

#include "compute/job.h"
#include "scores/keys.h"
#include "tools/score/row_gates.h"

static int pool_scores(const ScoreOptions *o, Row *row, const VhTable *table)
{
    for (int c = 0; c < o->keys.n_columns; c++) {
        const int column = vh_table_find(table, o->keys.keys[c]);
        double score;
        if (o->keys.columns[c].line >= 0 && column >= 0 &&
            (vh_pool(table, column, VH_SKIP_IDENTICAL, &o->pooling, 1, &score) < 0 ||
             vh_values_set(&row->scores, o->keys.keys[c], score) < 0))
            return -ENOMEM;
    }
    for (int i = 0; i < table->aggregates.count; i++)
        if (vh_values_set(&row->scores, table->aggregates.items[i].name,
                          table->aggregates.items[i].value) < 0)
            return -ENOMEM;
    return 0;
}

static int find_worst(const ScoreOptions *o, Row *row, const VhTable *table)
{
    const int column = vh_table_find(table, o->keys.keys[o->first_key]);
    const bool high_is_bad = vh_sense_of(&o->keys, o->keys.keys[o->first_key]) == VH_HIGH_IS_BAD;
    int64_t worst;
    row->tail = row->worst_score = row->worst_time = NAN;
    if (column < 0 || !vh_table_worst(table, column, high_is_bad, 1, &worst))
        return 0;
    row->worst_frame = vh_table_row(table, worst)->frame;
    row->worst_time = vh_table_row(table, worst)->time;
    row->worst_score = vh_table_score(table, worst, column);
    const VhPooling tail = {.kind = VH_POOLING_PERCENTILE, .percent = high_is_bad ? 95 : 5};
    return vh_pool(table, column, VH_SKIP_IDENTICAL, &tail, 1, &row->tail);
}

static int take_segments(const ScoreOptions *o, Row *row, const VhTable *table)
{
    const int *rate = row->reference->info.rate;
    Segmenting how = o->segmenting;
    /* A bare bitstream plays at its source's rate, but its log counts 25 frames a second. */
    if (!row->encode.info.rate[0] && rate[0])
        how.seconds *= rate[0] / (25.0 * rate[1]);
    row->segments = segments_list(how, table, &o->keys, &o->pooling);
    if (!row->segments)
        return -ENOMEM;
    return segment_gates_judge(how, row->has_own_gates ? &row->segment_gates : &o->segment_gates,
                               table, &o->pooling, &row->errors);
}

static int fill_entry(const ScoreOptions *o, Row *row, const VhLog *log)
{
    const Video *const videos[2] = {[VH_DISTORTED] = &row->encode, [VH_REFERENCE] = row->reference};
    row->entry.label = row->encode.name;
    row->entry.segments = row->segments;
    for (int side = 0; side < 2; side++)
        row->entry.videos[side] =
            (MediaSource){videos[side]->location.data, &videos[side]->flags, videos[side]->filter};
    return report_entry_fill(&row->entry, log, o->keys.keys[o->first_key]);
}

int take_results(const ScoreOptions *o, Row *row, const VhLog *log)
{
    for (int i = 0; i < log->warnings.count; i++) {
        vh_warnings_add(&row->warnings, log->warnings.items[i].code, log->warnings.items[i].text);
        row->doubt = VH_MAX(row->doubt, vh_weight_of(log->warnings.items[i].code, o->allowed));
    }
    /* The row tells of each doubt itself. */
    vh_text_append(&row->errors, vh_text_string(&log->errors),
                   log->errors.length - log->doubts_length);
    row->match = json_incref(log->members[VH_MEMBER_MATCH]);
    row->events = json_incref(log->members[VH_MEMBER_EVENTS]);
    row->models = json_incref(log->members[VH_MEMBER_MODELS]);
    row->scored_width = log->width;
    row->scored_height = log->height;
    int status = row->warnings.failed || row->errors.failed || log->errors.failed ? -ENOMEM : 0;
    if (status == 0 && log->table.n_rows)
        status = pool_scores(o, row, &log->table) ?: find_worst(o, row, &log->table);
    if (status == 0 && log->table.n_rows && row->has_own_gates)
        status = judge_row_gates(o, row, &log->table);
    if (status == 0 && log->table.n_rows && has_segments(o->segmenting))
        status = take_segments(o, row, &log->table);
    if (status == 0 && o->report && log->table.n_rows)
        status = fill_entry(o, row, log);
    if (status < 0)
        row_add_error(row, "out of host memory");
    row->n_frames = status == 0 ? log->table.n_rows : 0;
    return status;
}
