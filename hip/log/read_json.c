/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames come from the scanner one at a time, and Jansson parses the small members. */
#include "log/read.h"

typedef struct Reader {
    VhScanner *scanner;
    VhFault *fault;
    VhLog *log;
    VhText name;      /* of a member, while its value is read */
    bool is_lines;    /* a frame has come at the top level */
    bool is_document; /* "frames" has come */
} Reader;

static const char *last_string(const Reader *r)
{
    return vh_text_string(&r->scanner->string);
}

static const char *keep_name(Reader *r)
{
    vh_text_clear(&r->name);
    vh_text_add(&r->name, last_string(r));
    vh_fault_check_memory(r->fault, r->name.failed);
    return vh_text_string(&r->name);
}

/* Also nan and inf, bare or in quotes. */
static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = vh_strtod(text, &end);
    return end > text && !*end;
}

static double read_number(Reader *r)
{
    double number;
    if (parse_number(vh_scan_scalar(r->scanner), &number))
        return number;
    if (strcmp(last_string(r), "null") != 0 && !r->fault->expected)
        *r->fault = (VhFault){"a number", .cut_off = r->scanner->next == EOF};
    return VH_MISSING;
}

static json_t *read_value(Reader *r)
{
    VhText text = {0};
    json_t *value = NULL;
    vh_scan_value(r->scanner, &text);
    if (!r->fault->expected)
        vh_fault_check_memory(r->fault, vh_json_parse(&value, text.data, text.length,
                                                      JSON_DECODE_ANY, NULL) == -ENOMEM);
    if (!value)
        vh_fault_expect(r->fault, "valid JSON in UTF-8");
    vh_text_free(&text);
    return value;
}

/* False if a frame has no such member. */
static bool read_frame_member(Reader *r)
{
    VhTable *table = &r->log->table;
    const int field = vh_field_named(last_string(r));
    if (field != VH_FIELD_NONE) {
        vh_frame_set(table, field, read_number(r), r->fault);
        return true;
    }
    if (strcmp(last_string(r), "metrics") != 0)
        return false;
    for (int64_t i = 0; vh_scan_member(r->scanner, i); i++) {
        const int column = vh_column_named(table, last_string(r), i, r->fault);
        vh_frame_set(table, column, read_number(r), r->fault);
    }
    return true;
}

static void read_frames(Reader *r)
{
    r->is_document = true;
    for (int64_t frame = 0; vh_scan_item(r->scanner, frame); frame++) {
        vh_frame_begin(&r->log->table, r->fault);
        for (int64_t i = 0; vh_scan_member(r->scanner, i); i++)
            if (!read_frame_member(r))
                vh_scan_value(r->scanner, NULL);
        vh_frame_end(&r->log->table, r->fault);
    }
}

static void read_aggregates(Reader *r)
{
    for (int64_t i = 0; vh_scan_member(r->scanner, i); i++) {
        const char *name = keep_name(r);
        vh_fault_check_memory(r->fault,
                              vh_values_set(&r->log->table.aggregates, name, read_number(r)) < 0);
    }
}

static void read_errors(Reader *r)
{
    for (int64_t i = 0; vh_scan_item(r->scanner, i); i++) {
        vh_text_add(&r->log->errors, vh_scan_string(r->scanner));
        vh_text_end_item(&r->log->errors);
    }
    vh_fault_check_memory(r->fault, r->log->errors.failed);
}

static void read_warnings(Reader *r)
{
    for (int64_t i = 0; vh_scan_item(r->scanner, i); i++) {
        json_t *warning = read_value(r);
        const char *code = json_string_value(json_object_get(warning, "code"));
        const char *text = json_string_value(json_object_get(warning, "text"));
        if (code && text)
            vh_warnings_add(&r->log->warnings, code, text);
        else
            vh_fault_expect(r->fault, "a warning with a code and a text");
        json_decref(warning);
    }
    vh_fault_check_memory(r->fault, r->log->warnings.failed);
}

/* Any other number at the top level is a note. */
static void read_other(Reader *r, const char *name)
{
    const int first = vh_scan_peek(r->scanner);
    double number;
    vh_scan_value(r->scanner, NULL);
    if (first == '{' || first == '[' || r->scanner->next == EOF ||
        !parse_number(last_string(r), &number))
        return;
    if (vh_can_name_note(name))
        vh_fault_check_memory(r->fault, vh_values_set(&r->log->notes, name, number) < 0);
    else if (!strcmp(name, "fps"))
        r->log->fps = number;
}

static void read_run_member(Reader *r)
{
    const char *name = keep_name(r);
    VhMember member = 0;
    while (member < VH_MEMBERS && strcmp(name, vh_member_names[member]) != 0)
        member++;
    const int first = vh_scan_peek(r->scanner);
    if (member < VH_MEMBERS && (first == '"' || first == '{' || first == '['))
        vh_log_set(r->log, member, read_value(r));
    else if (!strcmp(name, "frames"))
        read_frames(r);
    else if (!strcmp(name, "aggregate_metrics"))
        read_aggregates(r);
    else if (!strcmp(name, "errors"))
        read_errors(r);
    else if (!strcmp(name, "warnings"))
        read_warnings(r);
    else if (!strcmp(name, "chunk"))
        vh_scan_value(r->scanner, &r->log->chunk);
    else
        read_other(r, name);
}

/* A whole JSON log, or a line of jsonl. */
static void read_object(Reader *r)
{
    bool is_frame = false;
    vh_frame_begin(&r->log->table, r->fault);
    for (int64_t i = 0; vh_scan_member(r->scanner, i); i++) {
        if (!r->is_document && read_frame_member(r))
            r->is_lines = is_frame = true;
        else
            read_run_member(r);
    }
    if (is_frame && !r->is_document)
        vh_frame_end(&r->log->table, r->fault);
}

void vh_log_read_json(VhLog *log, VhScanner *scanner)
{
    Reader r = {.scanner = scanner, .fault = &scanner->fault, .log = log};
    while (!r.is_document && vh_scan_peek(scanner) != EOF)
        read_object(&r);
    if (vh_scan_peek(scanner) != EOF)
        vh_fault_expect(r.fault, "the end of the file");
    /* A run that is killed, or still going, may leave half a line. */
    log->last_line_cut = r.is_lines && !r.is_document && r.fault->cut_off;
    if (log->last_line_cut)
        *r.fault = (VhFault){0};
    vh_text_free(&r.name);
    vh_text_free(&scanner->string);
}
