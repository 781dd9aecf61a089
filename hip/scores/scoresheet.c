/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/scoresheet.h"

#include <stdlib.h>
#include <string.h>

#include "base/first_error.h"
#include "scores/closing_lines.h"

static int parse_format(VhLogFormat *format, const char *word, const VmafHipMessages *messages)
{
    for (VhLogFormat known = VH_LOG_XML; known < VH_LOG_FORMATS; known++) {
        if (!strcmp(word, vh_log_format_names[known])) {
            *format = known;
            return 0;
        }
    }
    return vh_fail(messages, -EINVAL,
                   "unknown log format '%s'. Known: xml, json, csv, sub, jsonl, chunk", word);
}

int vh_scoresheet_configure(VhScoresheet *sheet, const VmafHipConfig *config, VhText *warnings)
{
    sheet->pooling = vh_pooling_of_kind(VH_POOLING_MEAN);
    sheet->log.max_precision = config->max_precision;
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &sheet->messages, config->libvmaf_compatible);
    if (config->pool && *config->pool &&
        vh_pooling_parse(&sheet->pooling, config->pool, &first_error.messages) < 0) {
        if (!config->libvmaf_compatible)
            return -EINVAL;
        vh_text_printf(warnings, "using the mean, as libvmaf does: %s",
                       vh_first_error_text(&first_error));
        vh_text_end_item(warnings);
    }
    vh_first_error_watch(&first_error, &sheet->messages, config->libvmaf_compatible);
    if (config->log_format && *config->log_format &&
        parse_format(&sheet->log.format, config->log_format, &first_error.messages) < 0) {
        if (!config->libvmaf_compatible)
            return -EINVAL;
        vh_text_printf(warnings, "writing xml, as libvmaf does: %s",
                       vh_first_error_text(&first_error));
        vh_text_end_item(warnings);
    }
    return vh_gates_parse(&sheet->gates, config->fail_below, config->fail_above, &sheet->pooling,
                          &sheet->messages);
}

static int log_failure(const VhScoresheet *sheet, int status)
{
    if (status == -ENOMEM)
        return vh_out_of_memory(&sheet->messages);
    return vh_fail(&sheet->messages, status, "cannot write the log '%s': %s", sheet->log_path,
                   strerror(-status));
}

int vh_scoresheet_open(VhScoresheet *sheet, const char *log_path)
{
    const VhTable *table = &sheet->table;
    int status = vh_gates_check_keys(&sheet->gates, table, &sheet->messages);
    if (status < 0)
        return status;
    if (vh_entry_init(&sheet->entry, (const char *const *)table->keys, table->n_columns,
                      sheet->log.max_precision) < 0)
        return vh_out_of_memory(&sheet->messages);
    if (!log_path)
        return 0;
    sheet->log_path = strdup(log_path);
    status = sheet->log_path
                 ? vh_output_open(&sheet->file, log_path, sheet->log.format == VH_LOG_JSONL)
                 : -ENOMEM;
    return status < 0 ? log_failure(sheet, status) : 0;
}

/* In one write, so that a reader never sees half a line. */
static int write_line(const VhScoresheet *sheet)
{
    VhText line = {0};
    vh_jsonl_line(&line, &sheet->entry.json, sheet->log.notes);
    const int status = line.failed ? -ENOMEM : vh_output_write(sheet->file, line.data, line.length);
    vh_text_free(&line);
    return status;
}

int vh_scoresheet_add_row(VhScoresheet *sheet)
{
    VhTable *table = &sheet->table;
    const double *row = vh_table_row(table, table->n_rows);
    int status =
        vh_entry_format(&sheet->entry, vh_table_frame(table, table->n_rows), row[0], row + 1);
    if (status == 0 && sheet->file && sheet->log.format == VH_LOG_JSONL)
        status = write_line(sheet);
    if (status < 0)
        return log_failure(sheet, status);
    vh_table_commit_row(table);
    return 0;
}

static int write_log(VhScoresheet *sheet, const VhText *errors)
{
    const VhTable *table = &sheet->table;
    VhPooling poolings[VH_POOLING_PERCENTILE + 1];
    const char *names[VH_POOLING_PERCENTILE + 1];
    const int n_poolings = VH_POOLING_PERCENTILE + (sheet->pooling.kind == VH_POOLING_PERCENTILE);
    for (int p = 0; p < n_poolings; p++) {
        poolings[p] = p < VH_POOLING_PERCENTILE ? vh_pooling_of_kind(p) : sheet->pooling;
        names[p] = poolings[p].name;
    }
    double *pooled = calloc(table->n_columns, n_poolings * sizeof *pooled);
    int status = pooled ? 0 : -ENOMEM;
    for (int i = 0; i < table->n_columns * n_poolings && status == 0; i++)
        status = vh_pool_column(&poolings[i % n_poolings], table, i / n_poolings, &pooled[i]);

    VhLog log = sheet->log;
    log.max_precision |= log.format == VH_LOG_CHUNK;
    log.n_keys = table->n_columns;
    log.keys = (const char *const *)table->keys;
    log.n_frames = table->n_rows;
    log.first_frame = table->first_frame;
    log.frame_step = table->frame_step;
    log.rows = table->rows;
    log.n_poolings = n_poolings;
    log.pooling_names = names;
    log.pooled = pooled;
    log.aggregates = table->aggregates;
    log.errors = errors;
    if (status == 0)
        status = vh_log_write(&log, sheet->file);
    free(pooled);
    vh_output_free(&sheet->file);
    return status < 0 ? log_failure(sheet, status) : 0;
}

int vh_scoresheet_conclude(VhScoresheet *sheet, const char *failure)
{
    const bool has_scores = sheet->table.n_rows > 0;
    VhText errors = {0};
    int status = 0;
    if (failure) {
        vh_text_add(&errors, failure);
        vh_text_end_item(&errors);
    } else if (has_scores) {
        status = vh_gates_judge(&sheet->gates, &sheet->table, &errors, &sheet->messages);
    }
    if (errors.failed)
        status = vh_out_of_memory(&sheet->messages);
    const int written = sheet->file ? write_log(sheet, &errors) : 0;
    status = status < 0 ? status : written;

    if (status < 0 || failure)
        vh_send_partial_scores(&sheet->table, &sheet->pooling, &sheet->messages);
    else if (has_scores)
        status = vh_send_closing_lines(&sheet->table, &sheet->pooling, &sheet->messages);
    for (const char *missed = NULL; !failure && (missed = vh_text_next_item(&errors, missed));)
        status = vh_fail(&sheet->messages, status < 0 ? status : -ERANGE, "%s", missed);
    vh_text_free(&errors);
    return status;
}

void vh_scoresheet_free(VhScoresheet *sheet)
{
    vh_gates_free(&sheet->gates);
    vh_table_free(&sheet->table);
    vh_entry_free(&sheet->entry);
    vh_values_free(&sheet->log.notes);
    vh_output_free(&sheet->file);
    free(sheet->log_path);
}
