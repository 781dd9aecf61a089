/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/results.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "compute/job.h"
#include "scores/keys.h"
#include "scores/pooling.h"
#include "tools/common/console.h"
#include "tools/report/log_reader.h"

/* JSON has null for the infinite score of an identical frame. */
static int make_table(VhTable *table, const ReportLog *log)
{
    for (int c = COLUMN_FIRST_SCORE; c < log->n_columns; c++)
        if (vh_table_add_column(table, log->columns[c].key) < 0)
            return -ENOMEM;
    for (int64_t i = 0; i < log->n_frames; i++) {
        double *row = vh_table_next_row(table);
        if (!row)
            return -ENOMEM;
        for (int c = 0; c < table->n_columns; c++) {
            const double score = log->columns[COLUMN_FIRST_SCORE + c].values[i];
            row[1 + c] = isnan(score) ? INFINITY : score;
        }
        vh_table_commit_row(table);
    }
    return 0;
}

static int pool_scores(const ScoreOptions *o, Row *row, const VhTable *table, const ReportLog *log)
{
    VhPooling pooling = vh_pooling_of_kind(VH_POOLING_MEAN);
    if (o->pool)
        vh_pooling_parse(&pooling, o->pool, NULL);
    for (int c = 0; c < o->keys.n_columns; c++) {
        const int column = vh_table_find(table, o->keys.keys[c]);
        double score;
        if (o->keys.columns[c].line >= 0 && column >= 0 &&
            (vh_pool_finite(&pooling, table, column, &score) < 0 ||
             vh_values_set(&row->scores, o->keys.keys[c], score) < 0))
            return -ENOMEM;
    }
    for (const VhNamedValue *a = log->aggregates.items;
         a && a < log->aggregates.items + log->aggregates.count; a++)
        if (vh_values_set(&row->scores, a->name, isnan(a->value) ? INFINITY : a->value) < 0)
            return -ENOMEM;
    return 0;
}

static int find_worst(const ScoreOptions *o, Row *row, const VhTable *table, const ReportLog *log)
{
    const int column = vh_table_find(table, o->keys.keys[o->first_key]);
    const bool high_is_bad = vh_sense_of(&o->keys, o->keys.keys[o->first_key]) == VH_HIGH_IS_BAD;
    int64_t worst;
    row->tail = row->worst_score = row->worst_time = NAN;
    if (column < 0 || !vh_table_worst(table, column, high_is_bad, 1, &worst))
        return 0;
    row->worst_frame = (int64_t)log->columns[COLUMN_FRAME].values[worst];
    row->worst_time = log->columns[COLUMN_TIME].values[worst];
    row->worst_score = vh_table_row(table, worst)[1 + column];
    const VhPooling tail = {.kind = VH_POOLING_PERCENTILE, .percent = high_is_bad ? 95 : 5};
    return vh_pool_finite(&tail, table, column, &row->tail);
}

static int fill_entry(const ScoreOptions *o, Row *row, const ReportLog *log)
{
    const Video *const videos[2] = {[VH_DISTORTED] = &row->encode, [VH_REFERENCE] = row->reference};
    row->entry.label = row->encode.name;
    for (int side = 0; side < 2; side++)
        row->entry.videos[side] =
            (ReportVideo){videos[side]->location.data, &videos[side]->flags, o->filters[side]};
    return report_entry_fill(&row->entry, log, o->keys.keys[o->first_key]);
}

static LogFinding judge_log(const Row *row)
{
    for (const char *error = NULL; (error = vh_text_next_item(&row->errors, error));)
        if (strncmp(error, "fail_", strlen("fail_")) != 0)
            return LOG_OF_A_FAILURE;
    for (int i = 0; i < row->warnings.count; i++)
        if (!strcmp(row->warnings.items[i].code, "ladder") ||
            !strcmp(row->warnings.items[i].code, "rebuilt"))
            return LOG_DOUBTS_LADDER;
    return LOG_SOUND;
}

LogFinding take_log(const ScoreOptions *o, Row *row, const char *path)
{
    vh_values_free(&row->scores);
    vh_warnings_free(&row->warnings);
    vh_text_free(&row->errors);
    report_entry_free(&row->entry);
    row->n_frames = 0;
    if (access(path, F_OK) != 0)
        return LOG_MISSING;
    ReportLog log;
    VhTable table = {0};
    int status = report_log_read(&log, path);
    if (status == 0 && (make_table(&table, &log) < 0 || pool_scores(o, row, &table, &log) < 0 ||
                        find_worst(o, row, &table, &log) < 0))
        status = vh_out_of_memory(&console);
    if (status == 0 && o->report)
        status = fill_entry(o, row, &log);
    if (status == 0) {
        row->n_frames = log.n_frames;
        row->warnings = log.warnings;
        row->errors = log.errors;
        log.warnings = (VhWarnings){0};
        log.errors = (VhText){0};
    }
    vh_table_free(&table);
    report_log_free(&log);
    return status < 0 ? LOG_MISSING : judge_log(row);
}
