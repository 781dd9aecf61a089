/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/console.h"
#include "tools/report/log_formats.h"

typedef struct Reader {
    VhScanner *scanner;
    ReportLog *log;
    json_t *summary;  /* the members that one would have */
    bool is_lines;    /* a frame has come at the top level */
    bool is_document; /* "frames" has come */
} Reader;

static bool is_at(const Reader *reader, const char *name)
{
    return !strcmp(vh_text_string(&reader->scanner->string), name);
}

static void read_scores(Reader *reader)
{
    VhScanner *scanner = reader->scanner;
    for (int64_t i = 0; vh_scan_member(scanner, i); i++) {
        const int column = report_log_column(reader->log, vh_text_string(&scanner->string), i);
        if (column < 0)
            vh_scan_refuse(scanner, reader->log->expected);
        else
            report_log_set(reader->log, column, vh_scan_number(scanner));
    }
}

/* False if a frame has no such member. */
static bool read_frame_member(Reader *reader)
{
    for (int column = 0; column < COLUMN_FIRST_SCORE; column++) {
        if (is_at(reader, reader->log->columns[column].key)) {
            report_log_set(reader->log, column, vh_scan_number(reader->scanner));
            return true;
        }
    }
    if (!is_at(reader, "metrics"))
        return false;
    read_scores(reader);
    return true;
}

static void commit_frame(Reader *reader)
{
    if (!reader->scanner->expected && !report_log_commit(reader->log))
        vh_scan_refuse(reader->scanner, reader->log->expected);
}

static void read_frames(Reader *reader)
{
    VhScanner *scanner = reader->scanner;
    reader->is_document = true;
    for (int64_t frame = 0; vh_scan_item(scanner, frame); frame++) {
        for (int64_t i = 0; vh_scan_member(scanner, i); i++)
            if (!read_frame_member(reader))
                vh_scan_skip_value(scanner);
        commit_frame(reader);
    }
}

static void read_aggregates(Reader *reader)
{
    VhScanner *scanner = reader->scanner;
    for (int64_t i = 0; vh_scan_member(scanner, i); i++) {
        char *name = strdup(vh_text_string(&scanner->string));
        if (!name || vh_values_set(&reader->log->aggregates, name, vh_scan_number(scanner)) < 0)
            vh_scan_out_of_memory(reader->scanner);
        free(name);
    }
}

static void read_errors(Reader *reader)
{
    for (int64_t i = 0; vh_scan_item(reader->scanner, i); i++) {
        vh_text_add(&reader->log->errors, vh_scan_string(reader->scanner));
        vh_text_end_item(&reader->log->errors);
    }
}

static void read_warnings(Reader *reader)
{
    for (int64_t i = 0; vh_scan_item(reader->scanner, i); i++) {
        json_t *warning = vh_json_read(reader->scanner);
        const char *code = json_string_value(json_object_get(warning, "code"));
        const char *text = json_string_value(json_object_get(warning, "text"));
        if (code && text)
            vh_warnings_add(&reader->log->warnings, code, text);
        else
            vh_scan_refuse(reader->scanner, "a warning with a code and a text");
        json_decref(warning);
    }
}

static void read_colour(Reader *reader)
{
    json_t *colour = vh_json_read(reader->scanner), *tags, *name;
    const char *role, *tag;
    json_object_foreach(colour, role, tags)
    {
        json_object_foreach(tags, tag, name)
            report_log_add_colour(reader->log, role, tag, json_string_value(name));
    }
    json_decref(colour);
}

/* False if a summary has no such member. */
static bool read_summary_member(Reader *reader)
{
    static const char *const names[] = {"format_version", "first_metric", "encodes", "bd_rates"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!is_at(reader, names[i]))
            continue;
        json_t *value = vh_json_read(reader->scanner);
        if (value && json_object_set_new(reader->summary, names[i], value) < 0)
            vh_scan_out_of_memory(reader->scanner);
        return true;
    }
    return false;
}

static void read_run_member(Reader *reader)
{
    VhScanner *scanner = reader->scanner;
    ReportLog *log = reader->log;
    const bool is_string = vh_scan_peek(scanner) == '"';
    if (is_at(reader, "frames"))
        read_frames(reader);
    else if (is_at(reader, "aggregate_metrics"))
        read_aggregates(reader);
    else if (is_at(reader, "errors"))
        read_errors(reader);
    else if (is_at(reader, "warnings"))
        read_warnings(reader);
    else if (is_at(reader, "align_offset"))
        log->align_offset = vh_scan_number(scanner);
    else if (is_at(reader, "unscored_frames"))
        log->unscored_frames = vh_scan_number(scanner);
    else if (is_string && is_at(reader, "version"))
        vh_text_add(&log->version, vh_scan_string(scanner));
    else if (is_string && is_at(reader, "backend"))
        vh_text_add(&log->backend, vh_scan_string(scanner));
    else if (is_string && is_at(reader, "device"))
        vh_text_add(&log->device, vh_scan_string(scanner));
    else if (is_string && is_at(reader, "conversion"))
        vh_text_add(&log->conversion, vh_scan_string(scanner));
    else if (is_at(reader, "colour"))
        read_colour(reader);
    else if (!read_summary_member(reader))
        vh_scan_skip_value(scanner);
}

/* A whole JSON log, or a line of jsonl. */
static void read_object(Reader *reader)
{
    bool is_frame = false;
    for (int64_t i = 0; vh_scan_member(reader->scanner, i); i++) {
        if (read_frame_member(reader))
            reader->is_lines = is_frame = true;
        else
            read_run_member(reader);
    }
    if (is_frame)
        commit_frame(reader);
}

int read_json_log(ReportLog *log, const char *path, VhScanner *scanner)
{
    Reader reader = {.scanner = scanner, .log = log, .summary = json_object()};
    while (!reader.is_document && vh_scan_peek(scanner) != EOF)
        read_object(&reader);
    if (vh_scan_peek(scanner) != EOF)
        vh_scan_refuse(scanner, "the end of the file");
    /* A run that is killed, or still going, may leave half a line. */
    log->last_line_cut = reader.is_lines && scanner->cut_off;
    if (json_object_get(reader.summary, "encodes"))
        log->summary = json_incref(reader.summary);
    json_decref(reader.summary);

    if (scanner->out_of_memory || log->out_of_memory)
        return vh_out_of_memory(&console);
    if (scanner->cut_off && !reader.is_lines)
        return vh_fail(&console, -EINVAL, "'%s' is cut off at line %" PRId64, path, scanner->line);
    if (scanner->expected && !scanner->cut_off)
        return vh_fail(&console, -EINVAL, "'%s' is not a JSON log: line %" PRId64 ": expected %s",
                       path, scanner->line, scanner->expected);
    return 0;
}
