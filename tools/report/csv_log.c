/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/common/console.h"
#include "tools/common/csv.h"
#include "tools/report/log_reader.h"

enum { LONGEST_NUMBER = 400 };

typedef struct Reader {
    Csv csv;
    const char *path;
    VhLog *log;
    VhFault fault;
    int *columns; /* or fields, for each title */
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

/* Says what the first fault is, if there is one. `expected` is a new one, or NULL. */
static int check(Reader *r, const char *expected)
{
    vh_fault_expect(&r->fault, expected);
    vh_fault_check_memory(&r->fault, r->csv.fields.failed);
    return check_fault(&r->fault, r->path, "a CSV log", r->csv.line);
}

static int read_titles(Reader *r)
{
    bool has_frame = false;
    r->columns = calloc(r->csv.n_fields, sizeof *r->columns);
    if (!r->columns)
        return vh_out_of_memory(&console);
    for (const char *title = NULL; (title = vh_text_next_item(&r->csv.fields, title));) {
        int *column = &r->columns[r->n_titles++];
        const int n_known = r->log->table.n_columns;
        /* vh_add_csv_field keeps a spreadsheet from running a name. */
        const bool is_guarded = *title == '\'' && title[1] && strchr("=+-@\t\r", title[1]);
        if (!*title)
            *column = VH_FIELD_NONE;
        else if (!has_frame && is_frame_title(title))
            *column = VH_FIELD_FRAME;
        else if (!strcmp(title, "reference_frame"))
            *column = VH_FIELD_REFERENCE;
        else
            *column = vh_column_named(&r->log->table, title + is_guarded, 0, &r->fault);
        if (*column >= 0 && *column < n_known)
            return check(r, "each title only once");
        has_frame |= *column == VH_FIELD_FRAME;
    }
    return check(r, NULL);
}

/* A score may have a decimal comma. In a frame's number, 1.000 may mean a thousand. */
static bool parse_number(const char *field, bool is_score, double *number)
{
    char text[LONGEST_NUMBER], *end;
    if (vh_snprintf(text, sizeof text, "%s", field) >= LONGEST_NUMBER)
        return false;
    if (is_score && strchr(text, ','))
        *strchr(text, ',') = '.';
    *number = *text ? vh_strtod(text, &end) : VH_MISSING;
    return !*text ||
           (!*end && (is_score || !strchr(text, '.') || !strcmp(strchr(text, '.'), ".0")));
}

/* libvmaf leaves out a score that a frame lacks, and then the rest stand under wrong titles. */
static bool is_short(const Reader *r, const char *last_field)
{
    int n_needed = r->n_titles;
    while (n_needed && r->columns[n_needed - 1] == VH_FIELD_NONE)
        n_needed--;
    return r->csv.n_fields < r->n_titles && r->csv.n_fields - !*last_field < n_needed;
}

static int read_row(Reader *r)
{
    const char *last = "";
    int place = 0;
    vh_frame_begin(&r->log->table, &r->fault);
    for (const char *field = NULL; (field = vh_text_next_item(&r->csv.fields, field)); place++) {
        const int column = place < r->n_titles ? r->columns[place] : VH_FIELD_NONE;
        double number;
        last = field;
        /* Before the frame's number, a column with no title is a spreadsheet's own count. */
        if (column == VH_FIELD_NONE && *field && place)
            return check(r, "no more values than titles. Put decimal commas in quotes");
        if (column == VH_FIELD_NONE)
            continue;
        if (!parse_number(field, column >= 0, &number))
            return vh_fail(&console, -EINVAL,
                           "'%s', line %d: '%s' is no %s. Mend it, or remove the row or the column",
                           r->path, r->csv.line, field, column < 0 ? "frame's number" : "number");
        vh_frame_set(&r->log->table, column, number, &r->fault);
    }
    if (is_short(r, last))
        return check(r, "a value for each title");
    vh_frame_end(&r->log->table, &r->fault);
    return check(r, NULL);
}

static int read_rows(Reader *r)
{
    int status = read_titles(r);
    for (int n_above = r->n_titles; status == 0 && csv_read_record(&r->csv);) {
        const bool has_end = *r->csv.at || strchr("\r\n", r->csv.at[-1]);
        if (r->csv.open_quote)
            return check(r, "the end of a quote");
        if (!has_end && r->csv.n_fields < n_above)
            r->log->last_line_cut = true;
        else if (!has_titles(&r->csv))
            status = read_row(r);
        n_above = r->csv.n_fields;
    }
    return status ?: check(r, NULL);
}

int read_csv_log(VhLog *log, const char *path, const char *text)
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
