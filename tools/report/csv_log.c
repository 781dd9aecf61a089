/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/common/console.h"
#include "tools/common/csv.h"
#include "tools/report/log_formats.h"

enum { UNTITLED = -1, LONGEST_NUMBER = 400 };

typedef struct Reader {
    Csv csv;
    const char *path;
    ReportLog *log;
    int *columns; /* of the log, for each title */
    int n_titles;
} Reader;

static bool is_frame_title(const char *field)
{
    return !strcasecmp(field, "Frame") || !strcasecmp(field, "frameNum");
}

static bool has_titles(const Csv *csv)
{
    for (const char *field = NULL; (field = vh_text_next_item(&csv->fields, field));)
        if (is_frame_title(field))
            return csv->n_filled > 1;
    return false;
}

static bool find_titles(Csv *csv, const char *text)
{
    for (const char *separator = CSV_SEPARATORS; *separator; separator++)
        for (csv_restart(csv, text, *separator);
             csv_read_record(csv) && csv->line <= CSV_MOST_LINES_ABOVE;)
            if (has_titles(csv))
                return true;
    return false;
}

static int refuse(const Reader *r, const char *expected)
{
    if (r->log->out_of_memory || r->csv.fields.failed)
        return vh_out_of_memory(&console);
    return vh_fail(&console, -EINVAL, "'%s' is not a CSV log: line %d: expected %s", r->path,
                   r->csv.line, expected);
}

static int read_titles(Reader *r)
{
    bool has_frame = false;
    r->columns = calloc(r->csv.n_fields, sizeof *r->columns);
    if (!r->columns)
        return vh_out_of_memory(&console);
    for (const char *title = NULL; (title = vh_text_next_item(&r->csv.fields, title));) {
        int *column = &r->columns[r->n_titles++];
        const int n_known = r->log->n_columns;
        /* vh_add_csv_field keeps a spreadsheet from running a name. */
        const bool is_guarded = *title == '\'' && title[1] && strchr("=+-@\t\r", title[1]);
        if (!*title)
            *column = UNTITLED;
        else if (!has_frame && is_frame_title(title))
            *column = COLUMN_FRAME;
        else if (!strcmp(title, "reference_frame"))
            *column = COLUMN_REFERENCE;
        else
            *column = report_log_column(r->log, title + is_guarded, 0);
        if (r->log->expected)
            return refuse(r, r->log->expected);
        if (*column >= COLUMN_FIRST_SCORE && *column < n_known)
            return refuse(r, "each title only once");
        has_frame |= *column == COLUMN_FRAME;
    }
    return 0;
}

/* A score may have a decimal comma. In a frame's number, 1.000 may mean a thousand. */
static bool parse_number(const char *field, bool is_score, double *number)
{
    char text[LONGEST_NUMBER], *end;
    if (vh_snprintf(text, sizeof text, "%s", field) >= LONGEST_NUMBER)
        return false;
    if (is_score && strchr(text, ','))
        *strchr(text, ',') = '.';
    *number = *text ? vh_strtod(text, &end) : NAN;
    return !*text ||
           (!*end && (is_score || !strchr(text, '.') || !strcmp(strchr(text, '.'), ".0")));
}

/* libvmaf leaves out a score that a frame lacks, and then the rest stand under wrong titles. */
static bool is_short(const Reader *r, const char *last_field)
{
    int n_needed = r->n_titles;
    while (n_needed && r->columns[n_needed - 1] == UNTITLED)
        n_needed--;
    return r->csv.n_fields < r->n_titles && r->csv.n_fields - !*last_field < n_needed;
}

static int read_row(Reader *r)
{
    const char *last = "";
    int place = 0;
    for (const char *field = NULL; (field = vh_text_next_item(&r->csv.fields, field)); place++) {
        const int column = place < r->n_titles ? r->columns[place] : UNTITLED;
        double number;
        last = field;
        /* Before the frame's number, a column with no title is a spreadsheet's own count. */
        if (column == UNTITLED && *field && place)
            return refuse(r, "no more values than titles. Put decimal commas in quotes");
        if (column == UNTITLED)
            continue;
        if (!parse_number(field, column >= COLUMN_FIRST_SCORE, &number))
            return vh_fail(&console, -EINVAL,
                           "'%s', line %d: '%s' is no %s. Mend it, or remove the row or the column",
                           r->path, r->csv.line, field,
                           column < COLUMN_FIRST_SCORE ? "frame's number" : "number");
        report_log_set(r->log, column, number);
    }
    if (is_short(r, last))
        return refuse(r, "a value for each title");
    return report_log_commit(r->log) ? 0 : refuse(r, r->log->expected);
}

static int read_rows(Reader *r)
{
    int status = read_titles(r);
    for (int n_above = r->n_titles; status == 0 && csv_read_record(&r->csv);) {
        const bool has_end = *r->csv.at || strchr("\r\n", r->csv.at[-1]);
        if (r->csv.open_quote)
            return refuse(r, "the end of a quote");
        if (!has_end && r->csv.n_fields < n_above)
            r->log->last_line_cut = true;
        else if (!has_titles(&r->csv))
            status = read_row(r);
        n_above = r->csv.n_fields;
    }
    return status == 0 && r->csv.fields.failed ? vh_out_of_memory(&console) : status;
}

int read_csv_log(ReportLog *log, const char *path, const char *text)
{
    Reader r = {.path = path, .log = log};
    const int status =
        find_titles(&r.csv, text)
            ? read_rows(&r)
            : vh_fail(&console, -EINVAL,
                      "'%s' is not a log in JSON or XML, nor CSV with the column Frame", path);
    vh_text_free(&r.csv.fields);
    free(r.columns);
    return status;
}
