/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "core/outcome.h"

#include <stdlib.h>
#include <string.h>

#include "core/gates.h"
#include "core/summary.h"
#include "core/trap.h"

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

int vh_outcome_configure(VhOutcome *outcome, const VmafHipConfig *config, VhText *warnings)
{
    outcome->pool = vh_pool_of_kind(VH_POOL_MEAN);
    outcome->log.max_precision = config->max_precision;
    VhTrap trap;
    vh_trap_set(&trap, &outcome->messages, config->libvmaf_compatible);
    if (config->pool && *config->pool &&
        vh_pool_parse(&outcome->pool, config->pool, &trap.messages) < 0) {
        if (!config->libvmaf_compatible)
            return -EINVAL;
        vh_text_printf(warnings, "using the mean, as libvmaf does: %s", vh_trap_error(&trap));
        vh_text_end_item(warnings);
    }
    vh_trap_set(&trap, &outcome->messages, config->libvmaf_compatible);
    if (config->log_format && *config->log_format &&
        parse_format(&outcome->log.format, config->log_format, &trap.messages) < 0) {
        if (!config->libvmaf_compatible)
            return -EINVAL;
        vh_text_printf(warnings, "writing xml, as libvmaf does: %s", vh_trap_error(&trap));
        vh_text_end_item(warnings);
    }
    return vh_gates_parse(outcome, config->fail_below, config->fail_above);
}

static int log_failure(const VhOutcome *outcome, int status)
{
    if (status == -ENOMEM)
        return vh_out_of_memory(&outcome->messages);
    return vh_fail(&outcome->messages, status, "cannot write the log '%s': %s", outcome->log_path,
                   strerror(-status));
}

int vh_outcome_open(VhOutcome *outcome, const char *log_path)
{
    const VhTable *table = &outcome->table;
    int status = vh_gates_check_keys(outcome);
    if (status < 0)
        return status;
    if (vh_entry_init(&outcome->entry, (const char *const *)table->keys, table->n_columns,
                      outcome->log.max_precision) < 0)
        return vh_out_of_memory(&outcome->messages);
    if (!log_path)
        return 0;
    outcome->log_path = strdup(log_path);
    status = outcome->log_path
                 ? vh_output_open(&outcome->file, log_path, outcome->log.format == VH_LOG_JSONL)
                 : -ENOMEM;
    return status < 0 ? log_failure(outcome, status) : 0;
}

/* In one write, so that a reader never sees half a line. */
static int write_line(const VhOutcome *outcome)
{
    VhText line = {0};
    vh_jsonl_line(&line, &outcome->entry.json, outcome->log.notes);
    const int status =
        line.failed ? -ENOMEM : vh_output_write(outcome->file, line.data, line.length);
    vh_text_free(&line);
    return status;
}

int vh_outcome_add_row(VhOutcome *outcome)
{
    VhTable *table = &outcome->table;
    const double *row = vh_table_row(table, table->n_rows);
    int status =
        vh_entry_format(&outcome->entry, vh_table_frame(table, table->n_rows), row[0], row + 1);
    if (status == 0 && outcome->file && outcome->log.format == VH_LOG_JSONL)
        status = write_line(outcome);
    if (status < 0)
        return log_failure(outcome, status);
    vh_table_commit_row(table);
    return 0;
}

static int write_log(VhOutcome *outcome, const VhText *errors)
{
    const VhTable *table = &outcome->table;
    VhPool pools[VH_POOL_PERCENTILE + 1];
    const char *names[VH_POOL_PERCENTILE + 1];
    const int n_pools = VH_POOL_PERCENTILE + (outcome->pool.kind == VH_POOL_PERCENTILE);
    for (int p = 0; p < n_pools; p++) {
        pools[p] = p < VH_POOL_PERCENTILE ? vh_pool_of_kind(p) : outcome->pool;
        names[p] = pools[p].name;
    }
    double *pooled = calloc(table->n_columns, n_pools * sizeof *pooled);
    int status = pooled ? 0 : -ENOMEM;
    for (int i = 0; i < table->n_columns * n_pools && status == 0; i++)
        status = vh_pool_column(&pools[i % n_pools], table, i / n_pools, &pooled[i]);

    VhLog log = outcome->log;
    log.max_precision |= log.format == VH_LOG_CHUNK;
    log.n_keys = table->n_columns;
    log.keys = (const char *const *)table->keys;
    log.n_frames = table->n_rows;
    log.first_frame = table->first_frame;
    log.frame_step = table->frame_step;
    log.rows = table->rows;
    log.n_pools = n_pools;
    log.pool_names = names;
    log.pooled = pooled;
    log.errors = errors;
    if (status == 0)
        status = vh_log_write(&log, outcome->file);
    free(pooled);
    vh_output_free(&outcome->file);
    return status < 0 ? log_failure(outcome, status) : 0;
}

int vh_outcome_conclude(VhOutcome *outcome, const char *failure)
{
    const bool has_scores = outcome->table.n_rows > 0;
    VhText errors = {0};
    int status = 0;
    if (failure) {
        vh_text_add(&errors, failure);
        vh_text_end_item(&errors);
    } else if (has_scores) {
        status = vh_gates_judge(outcome, &errors);
    }
    if (errors.failed)
        status = vh_out_of_memory(&outcome->messages);
    const int written = outcome->file ? write_log(outcome, &errors) : 0;
    status = status < 0 ? status : written;

    if (status < 0 || failure)
        vh_send_partial_scores(outcome);
    else if (has_scores)
        status = vh_send_closing_lines(outcome);
    for (const char *missed = NULL; !failure && (missed = vh_text_next_item(&errors, missed));)
        status = vh_fail(&outcome->messages, status < 0 ? status : -ERANGE, "%s", missed);
    vh_text_free(&errors);
    return status;
}

int vh_outcome_score(const VhOutcome *outcome, const char *key, const VhPool *pool, double *score,
                     const VmafHipMessages *messages)
{
    const VhTable *table = &outcome->table;
    const VhNamedValues *aggregates = &outcome->log.aggregates;
    const int column = vh_table_find(table, key);
    if (column >= 0)
        return vh_pool_column(pool, table, column, score) < 0 ? vh_out_of_memory(messages) : 0;
    const VhNamedValue *aggregate = vh_values_find(aggregates, key);
    if (aggregate) {
        *score = aggregate->value;
        return 0;
    }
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

void vh_outcome_free(VhOutcome *outcome)
{
    json_decref(outcome->gates[0]);
    json_decref(outcome->gates[1]);
    vh_table_free(&outcome->table);
    vh_entry_free(&outcome->entry);
    vh_values_free(&outcome->log.aggregates);
    vh_values_free(&outcome->log.notes);
    vh_output_free(&outcome->file);
    free(outcome->log_path);
}
