/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/log_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "tools/common/console.h"

enum { MAX_KEYS = 2000, FIRST_CAPACITY = 256 };
static const double max_frame_number = 1e15;

typedef struct Reader {
    VhScanner scanner;
    ReportLog *log;
    bool is_lines;    /* a frame has come at the top level */
    bool is_document; /* "frames" has come */
} Reader;

static bool grow_column(ReportColumn *column, int64_t from, int64_t to)
{
    double *values = realloc(column->values, to * sizeof *values);
    if (!values)
        return false;
    for (int64_t row = from; row < to; row++)
        values[row] = NAN;
    column->values = values;
    return true;
}

static ReportColumn *add_column(Reader *reader, const char *key)
{
    ReportLog *log = reader->log;
    ReportColumn *columns = realloc(log->columns, (log->n_columns + 1) * sizeof *columns);
    if (columns) {
        log->columns = columns;
        ReportColumn *column = &columns[log->n_columns++];
        *column = (ReportColumn){.key = strdup(key)};
        if (column->key && grow_column(column, 0, log->capacity))
            return column;
    }
    vh_scan_out_of_memory(&reader->scanner);
    return NULL;
}

/* Frames mostly list the same keys in the same order, so `place` is tried first. */
static ReportColumn *score_column(Reader *reader, const char *key, int64_t place)
{
    const ReportLog *log = reader->log;
    ReportColumn *scores = log->columns + COLUMN_FIRST_SCORE;
    const int n_keys = log->n_columns - COLUMN_FIRST_SCORE;
    for (int tried = 0; tried < n_keys; tried++)
        if (!strcmp(scores[(place + tried) % n_keys].key, key))
            return &scores[(place + tried) % n_keys];
    if (n_keys < MAX_KEYS)
        return add_column(reader, key);
    vh_scan_refuse(&reader->scanner, "no further kind of score");
    return NULL;
}

static bool is_at(const Reader *reader, const char *name)
{
    return !strcmp(vh_text_string(&reader->scanner.string), name);
}

static void read_scores(Reader *reader)
{
    VhScanner *scanner = &reader->scanner;
    for (int64_t i = 0; vh_scan_member(scanner, i); i++) {
        const ReportColumn *column = score_column(reader, vh_text_string(&scanner->string), i);
        if (column)
            column->values[reader->log->n_frames] = vh_scan_number(scanner);
    }
}

/* Fills in the row after the last. False if a frame has no such member. */
static bool read_frame_member(Reader *reader)
{
    const ReportLog *log = reader->log;
    if (is_at(reader, "frameNum"))
        log->columns[COLUMN_FRAME].values[log->n_frames] = vh_scan_number(&reader->scanner);
    else if (is_at(reader, "pts_time"))
        log->columns[COLUMN_TIME].values[log->n_frames] = vh_scan_number(&reader->scanner);
    else if (is_at(reader, "reference_frame"))
        log->columns[COLUMN_REFERENCE].values[log->n_frames] = vh_scan_number(&reader->scanner);
    else if (is_at(reader, "metrics"))
        read_scores(reader);
    else
        return false;
    return true;
}

/* Counts the row, and leaves room for another. */
static void commit_frame(Reader *reader)
{
    ReportLog *log = reader->log;
    const double *number = log->columns[COLUMN_FRAME].values + log->n_frames;
    if (!(*number >= 0 && *number < max_frame_number) || *number != floor(*number))
        vh_scan_refuse(&reader->scanner, "a frame with a whole frameNum");
    else if (log->n_frames && *number <= number[-1])
        vh_scan_refuse(&reader->scanner, "a higher frameNum than the last");
    if (reader->scanner.expected || ++log->n_frames < log->capacity)
        return;
    const int64_t capacity = log->capacity + log->capacity / 2;
    for (int c = 0; c < log->n_columns; c++)
        if (!grow_column(&log->columns[c], log->capacity, capacity))
            vh_scan_out_of_memory(&reader->scanner);
    log->capacity = capacity;
}

static void read_frames(Reader *reader)
{
    VhScanner *scanner = &reader->scanner;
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
    VhScanner *scanner = &reader->scanner;
    for (int64_t i = 0; vh_scan_member(scanner, i); i++) {
        char *name = strdup(vh_text_string(&scanner->string));
        if (!name || vh_values_set(&reader->log->aggregates, name, vh_scan_number(scanner)) < 0)
            vh_scan_out_of_memory(&reader->scanner);
        free(name);
    }
}

static void read_errors(Reader *reader)
{
    for (int64_t i = 0; vh_scan_item(&reader->scanner, i); i++) {
        vh_text_add(&reader->log->errors, vh_scan_string(&reader->scanner));
        vh_text_end_item(&reader->log->errors);
    }
}

static void read_warnings(Reader *reader)
{
    for (int64_t i = 0; vh_scan_item(&reader->scanner, i); i++) {
        json_t *warning = vh_json_read(&reader->scanner);
        const char *code = json_string_value(json_object_get(warning, "code"));
        const char *text = json_string_value(json_object_get(warning, "text"));
        if (code && text)
            vh_warnings_add(&reader->log->warnings, code, text);
        else
            vh_scan_refuse(&reader->scanner, "a warning with a code and a text");
        json_decref(warning);
    }
}

static void read_run_member(Reader *reader)
{
    VhScanner *scanner = &reader->scanner;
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
    else
        vh_scan_skip_value(scanner);
}

/* A whole JSON log, or a line of jsonl. */
static void read_object(Reader *reader)
{
    bool is_frame = false;
    for (int64_t i = 0; vh_scan_member(&reader->scanner, i); i++) {
        if (read_frame_member(reader))
            reader->is_lines = is_frame = true;
        else
            read_run_member(reader);
    }
    if (is_frame)
        commit_frame(reader);
}

static void read_objects(Reader *reader)
{
    VhScanner *scanner = &reader->scanner;
    reader->log->capacity = FIRST_CAPACITY;
    if (!add_column(reader, "frameNum") || !add_column(reader, "pts_time") ||
        !add_column(reader, "reference_frame"))
        return;
    while (!reader->is_document && vh_scan_peek(scanner) != EOF)
        read_object(reader);
    if (vh_scan_peek(scanner) != EOF)
        vh_scan_refuse(scanner, "the end of the file");
    /* A run that is killed, or still going, may leave half a line. */
    reader->log->last_line_cut = reader->is_lines && scanner->cut_off;
}

/* What a file is that starts with this character, if it is not JSON. */
static const char *other_format(int first)
{
    switch (first) {
    case '{':
        return NULL;
    case EOF:
        return "is empty";
    case '<':
        return "is XML, not JSON. Score with log_fmt=json or jsonl";
    case 'F':
        return "looks like CSV, not JSON. Score with log_fmt=json or jsonl";
    default:
        return "is not a JSON log";
    }
}

static int check_content(const ReportLog *log, const char *path)
{
    const char *error = vh_text_next_item(&log->errors, NULL);
    if (!log->n_frames)
        return vh_fail(&console, -EINVAL, "'%s' has no frames%s%s", path,
                       error ? ". It says: " : "", error ? error : "");
    if (log->n_columns == COLUMN_FIRST_SCORE)
        return vh_fail(&console, -EINVAL, "'%s' has frames, but no scores", path);
    if (log->last_line_cut)
        vh_message(&console, VMAFHIP_WARNING, "the last line of '%s' is cut off, and is left out",
                   path);
    return 0;
}

static int read_file(Reader *reader, const char *path)
{
    VhScanner *scanner = &reader->scanner;
    const char *format = other_format(vh_scan_peek(scanner));
    if (!format)
        read_objects(reader);
    if (ferror(scanner->file))
        return vh_fail(&console, -EIO, "cannot read '%s': %s", path, strerror(errno));
    if (format)
        return vh_fail(&console, -EINVAL, "'%s' %s", path, format);
    if (scanner->out_of_memory || reader->log->errors.failed || reader->log->warnings.failed)
        return vh_out_of_memory(&console);
    if (scanner->cut_off && !reader->is_lines)
        return vh_fail(&console, -EINVAL, "'%s' is cut off at line %" PRId64, path, scanner->line);
    if (scanner->expected && !scanner->cut_off)
        return vh_fail(&console, -EINVAL, "'%s' is not a JSON log: line %" PRId64 ": expected %s",
                       path, scanner->line, scanner->expected);
    return check_content(reader->log, path);
}

int report_log_read(ReportLog *log, const char *path)
{
    *log = (ReportLog){.align_offset = NAN};
    FILE *file = fopen(path, "rb");
    if (!file)
        return vh_fail(&console, -EIO, "cannot read '%s': %s", path, strerror(errno));
    Reader reader = {.log = log};
    vh_scan_start(&reader.scanner, file);
    const int status = read_file(&reader, path);
    vh_scan_free(&reader.scanner);
    (void)fclose(file);
    return status;
}

void report_log_free(ReportLog *log)
{
    for (int c = 0; c < log->n_columns; c++) {
        free(log->columns[c].key);
        free(log->columns[c].values);
    }
    free(log->columns);
    vh_values_free(&log->aggregates);
    vh_text_free(&log->version);
    vh_text_free(&log->backend);
    vh_text_free(&log->device);
    vh_warnings_free(&log->warnings);
    vh_text_free(&log->errors);
}
