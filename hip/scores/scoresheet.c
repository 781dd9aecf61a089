/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/scoresheet.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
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
    sheet->log.pooling = vh_pooling_of_kind(VH_POOLING_MEAN);
    sheet->log.max_precision = config->max_precision;
    sheet->strict = config->strict;
    sheet->names_flags = config->names_flags;
    if (vh_allow_parse(&sheet->allowed, config->allow, &sheet->messages) < 0)
        return -EINVAL;
    sheet->format_is_default = !config->log_format || !*config->log_format;
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &sheet->messages, config->libvmaf_compatible);
    if (config->pool && *config->pool &&
        vh_pooling_parse(&sheet->log.pooling, config->pool, &first_error.messages) < 0) {
        if (!config->libvmaf_compatible)
            return -EINVAL;
        vh_text_printf(warnings, "using the mean, as libvmaf does: %s",
                       vh_first_error_text(&first_error));
        vh_text_end_item(warnings);
    }
    vh_first_error_watch(&first_error, &sheet->messages, config->libvmaf_compatible);
    if (!sheet->format_is_default &&
        parse_format(&sheet->log.format, config->log_format, &first_error.messages) < 0) {
        if (!config->libvmaf_compatible)
            return -EINVAL;
        vh_text_printf(warnings, "writing xml, as libvmaf does: %s",
                       vh_first_error_text(&first_error));
        vh_text_end_item(warnings);
    }
    return vh_gates_parse(&sheet->gates, config->fail_below, config->fail_above,
                          &sheet->log.pooling, &sheet->messages);
}

/* The first option of the libvmaf filter was once the model, and is now the log. */
static bool holds_model(const char *path)
{
    VhText head = {0};
    vh_file_read(path, 4096, &head);
    const char *text = vh_text_string(&head);
    const bool is_model = strstr(text, "model_dict") || strstr(text, "param_dict");
    vh_text_free(&head);
    return is_model;
}

static int log_failure(const VhScoresheet *sheet, int status)
{
    if (status == -ENOMEM)
        return vh_out_of_memory(&sheet->messages);
    const bool is_model = status == -EEXIST && holds_model(sheet->log_path);
    return vh_fail(&sheet->messages, status, "cannot write the log '%s': %s%s%s", sheet->log_path,
                   vh_output_error(&vh_log_kind, status),
                   is_model ? ". To score with it, write model=path=" : "",
                   is_model ? sheet->log_path : "");
}

static void warn_of_name(const VhScoresheet *sheet, const char *path)
{
    const VhLogFormat named = vh_log_format_of_path(path);
    if (!strcmp(path, "-"))
        vh_message(&sheet->messages, VMAFHIP_WARNING,
                   "the log goes to a file named '-'. For standard output, write /dev/stdout.");
    if (sheet->format_is_default && named != VH_LOG_XML && named != VH_LOG_FORMATS)
        vh_message(&sheet->messages, VMAFHIP_WARNING,
                   "the log is XML, whatever its name says. For %s, add log_fmt=%s.",
                   vh_log_format_names[named], vh_log_format_names[named]);
}

int vh_scoresheet_open(VhScoresheet *sheet, const char *log_path)
{
    const VhTable *table = &sheet->log.table;
    int status = vh_gates_resolve(&sheet->gates, table, &sheet->messages);
    if (status < 0)
        return status;
    if (vh_entry_init(&sheet->entry, table) < 0)
        return vh_out_of_memory(&sheet->messages);
    if (!log_path)
        return 0;
    warn_of_name(sheet, log_path);
    sheet->log_path = strdup(log_path);
    status = sheet->log_path ? vh_output_open(&sheet->file, log_path, &vh_log_kind,
                                              sheet->log.format == VH_LOG_JSONL)
                             : -ENOMEM;
    return status < 0 ? log_failure(sheet, status) : 0;
}

/*
 * In one write, so that a reader never sees half a line. The advice from the start goes with the
 * first frame, so that a sound run's lines are all frames.
 */
static int write_line(VhScoresheet *sheet)
{
    const VhLog *log = &sheet->log;
    VhText line = {0};
    int count = 0;
    while (!log->table.n_rows && count < log->warnings.count &&
           !vh_is_doubt(&log->warnings.items[count]))
        count++;
    sheet->n_warnings_written += count;
    vh_jsonl_line(&line, &sheet->entry.json, log, count);
    const int status = line.failed ? -ENOMEM : vh_output_write(sheet->file, line.data, line.length);
    vh_text_free(&line);
    return status;
}

int vh_scoresheet_add_row(VhScoresheet *sheet)
{
    VhTable *table = &sheet->log.table;
    int status = vh_entry_format(&sheet->entry, &sheet->log, vh_table_row(table, table->n_rows));
    if (status == 0 && sheet->file && sheet->log.format == VH_LOG_JSONL)
        status = write_line(sheet);
    if (status < 0)
        return log_failure(sheet, status);
    vh_table_commit_row(table);
    return 0;
}

static int write_log(VhScoresheet *sheet)
{
    VhLog log = sheet->log;
    log.max_precision |= log.format == VH_LOG_CHUNK;
    if (sheet->n_warnings_written) {
        log.warnings.items += sheet->n_warnings_written;
        log.warnings.count -= sheet->n_warnings_written;
    }
    const int status = vh_log_write(&log, sheet->file);
    vh_output_free(&sheet->file);
    return status < 0 ? log_failure(sheet, status) : 0;
}

/* A gate on the counts of pairing by content takes the place of the doubt that they raise. */
static VhAllowed allowed_by_gates(const VhGates *gates)
{
    for (int i = 0; i < gates->count; i++)
        if (!strcmp(gates->items[i].key, VH_DROPPED) || !strcmp(gates->items[i].key, VH_REPEATED))
            return vh_allow("frames");
    return 0;
}

VhAllowed vh_scoresheet_allowed(const VhScoresheet *sheet)
{
    return sheet->allowed | allowed_by_gates(&sheet->gates);
}

/* Returns whether the score is wrong. */
static bool judge_doubts(const VhScoresheet *sheet, VhText *missed)
{
    const VhAllowed allowed = vh_scoresheet_allowed(sheet);
    const VhWeight least = sheet->strict        ? VH_FAILS_STRICT
                           : sheet->gates.count ? VH_FAILS_A_GATE
                                                : VH_FAILS_THE_RUN;
    VhText fatal = {0}, codes = {0};
    vh_list_doubts(&fatal, &sheet->log.warnings, allowed, VH_FAILS_THE_RUN, ", ");
    vh_list_doubts(&codes, &sheet->log.warnings, allowed, least, sheet->names_flags ? "," : "|");
    const bool is_wrong = fatal.length;
    if (codes.length) {
        vh_text_printf(missed, "%s; the warnings say why. To accept that, add %s%s",
                       is_wrong        ? "the scores are wrong"
                       : sheet->strict ? "strict: the scores are in doubt"
                                       : "a gate cannot pass while the scores are in doubt",
                       sheet->names_flags ? "--allow " : "allow=", vh_text_string(&codes));
        vh_text_end_item(missed);
    }
    missed->failed |= fatal.failed || codes.failed;
    vh_text_free(&fatal);
    vh_text_free(&codes);
    return is_wrong;
}

int vh_scoresheet_conclude(VhScoresheet *sheet, const char *failure)
{
    const bool has_scores = sheet->log.table.n_rows > 0;
    VhText *errors = &sheet->log.errors;
    int status = 0;
    if (failure) {
        vh_text_add(errors, failure);
        vh_text_end_item(errors);
    } else if (has_scores) {
        status = vh_gates_judge(&sheet->gates, &sheet->log.table, errors, &sheet->messages);
    }
    const size_t length = errors->length;
    const bool is_wrong = !failure && judge_doubts(sheet, errors);
    sheet->log.doubts_length = errors->length - length;
    if (errors->failed || sheet->log.warnings.failed)
        status = vh_out_of_memory(&sheet->messages);
    const int written = sheet->file ? write_log(sheet) : 0;
    status = status < 0 ? status : written;

    if (status < 0 || failure)
        vh_send_partial_scores(&sheet->log.table, &sheet->log.pooling, &sheet->messages);
    else if (has_scores && !is_wrong)
        status = vh_send_closing_lines(&sheet->log.table, &sheet->log.pooling, &sheet->messages);
    for (const char *missed = NULL; !failure && (missed = vh_text_next_item(errors, missed));)
        status = vh_fail(&sheet->messages, status < 0 ? status : -ERANGE, "%s", missed);
    return status;
}

void vh_scoresheet_free(VhScoresheet *sheet)
{
    vh_gates_free(&sheet->gates);
    vh_entry_free(&sheet->entry);
    vh_log_free(&sheet->log);
    vh_output_free(&sheet->file);
    free(sheet->log_path);
}
