/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/console.h"
#include "tools/report/log_formats.h"

typedef struct Reader {
    XML_Parser parser;
    ReportLog *log;
    VhText name;          /* the last one that was unescaped */
    VhText code, message; /* of a <warning> or an <error> */
    bool has_root, in_message;
    const char *expected;
    unsigned long line; /* of that fault */
} Reader;

static void refuse(Reader *r, const char *expected)
{
    if (r->expected)
        return;
    r->expected = expected;
    r->line = XML_GetCurrentLineNumber(r->parser);
    XML_StopParser(r->parser, XML_FALSE);
}

/* Undoes vh_add_xml_name. */
static const char *unescape(Reader *r, const char *name)
{
    vh_text_clear(&r->name);
    for (const char *mark; (mark = strstr(name, "_x"));) {
        const size_t n_digits = strspn(mark + 2, "0123456789ABCDEF");
        const bool is_escape = n_digits >= 4 && n_digits <= 6 && mark[2 + n_digits] == '_';
        vh_text_append(&r->name, name, mark - name + !is_escape);
        if (is_escape)
            vh_text_add_code_point(&r->name, strtoul(mark + 2, NULL, 16));
        name = is_escape ? mark + n_digits + 3 : mark + 1;
    }
    vh_text_add(&r->name, name);
    return vh_text_string(&r->name);
}

static double number_in(Reader *r, const char *text)
{
    char *end;
    const double number = vh_strtod(text, &end);
    if (end == text || end[strspn(end, " ")])
        refuse(r, "a number");
    return number;
}

static const char *value_of(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(*attributes, name))
            return attributes[1];
    return "";
}

static void read_frame(Reader *r, const char **attributes)
{
    for (int n_scores = 0; *attributes && !r->expected; attributes += 2) {
        int column = COLUMN_FRAME;
        if (!strcmp(*attributes, "reference_frame"))
            column = COLUMN_REFERENCE;
        else if (strcmp(*attributes, "frameNum") != 0)
            column = report_log_column(r->log, unescape(r, *attributes), n_scores++);
        if (column < 0)
            refuse(r, r->log->expected);
        else
            report_log_set(r->log, column, number_in(r, attributes[1]));
    }
    if (!r->expected && !report_log_commit(r->log))
        refuse(r, r->log->expected);
}

static void read_notes(Reader *r, const char **attributes)
{
    if (*value_of(attributes, "align_offset"))
        r->log->align_offset = number_in(r, value_of(attributes, "align_offset"));
    if (*value_of(attributes, "unscored_frames"))
        r->log->unscored_frames = number_in(r, value_of(attributes, "unscored_frames"));
    vh_text_add(&r->log->conversion, value_of(attributes, "conversion"));
}

static void read_colour(Reader *r, const char **attributes)
{
    for (const char **tag = attributes; *tag; tag += 2)
        if (strcmp(*tag, "input") != 0)
            report_log_add_colour(r->log, value_of(attributes, "input"), *tag, tag[1]);
}

static void read_aggregates(Reader *r, const char **attributes)
{
    for (; *attributes; attributes += 2)
        r->log->out_of_memory |= vh_values_set(&r->log->aggregates, unescape(r, *attributes),
                                               number_in(r, attributes[1])) < 0;
}

static void start_element(void *reader, const char *tag, const char **attributes)
{
    Reader *r = reader;
    if (!r->has_root && strcmp(tag, "VMAF") != 0)
        refuse(r, "<VMAF>");
    else if (!r->has_root)
        vh_text_add(&r->log->version, value_of(attributes, "version"));
    else if (!strcmp(tag, "frame"))
        read_frame(r, attributes);
    else if (!strcmp(tag, "fyi"))
        read_notes(r, attributes);
    else if (!strcmp(tag, "colour"))
        read_colour(r, attributes);
    else if (!strcmp(tag, "aggregate_metrics"))
        read_aggregates(r, attributes);
    else if (!strcmp(tag, "warning"))
        vh_text_add(&r->code, value_of(attributes, "code"));
    r->has_root = true;
    r->in_message = !strcmp(tag, "warning") || !strcmp(tag, "error");
}

static void take_text(void *reader, const char *text, int length)
{
    Reader *r = reader;
    if (r->in_message)
        vh_text_append(&r->message, text, length);
}

static void end_element(void *reader, const char *tag)
{
    Reader *r = reader;
    if (!strcmp(tag, "warning")) {
        vh_warnings_add(&r->log->warnings, vh_text_string(&r->code), vh_text_string(&r->message));
    } else if (!strcmp(tag, "error")) {
        vh_text_add(&r->log->errors, vh_text_string(&r->message));
        vh_text_end_item(&r->log->errors);
    }
    r->log->out_of_memory |= r->name.failed || r->code.failed || r->message.failed;
    r->in_message = false;
    vh_text_clear(&r->code);
    vh_text_clear(&r->message);
}

static int judge(const Reader *r, const char *path)
{
    const enum XML_Error error = XML_GetErrorCode(r->parser);
    const unsigned long line = XML_GetCurrentLineNumber(r->parser);
    if (r->log->out_of_memory || error == XML_ERROR_NO_MEMORY)
        return vh_out_of_memory(&console);
    if (r->expected)
        return vh_fail(&console, -EINVAL, "'%s' is not an XML log: line %lu: expected %s", path,
                       r->line, r->expected);
    if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN)
        return vh_fail(&console, -EINVAL, "'%s' is cut off at line %lu", path, line);
    if (error != XML_ERROR_NONE)
        return vh_fail(&console, -EINVAL, "'%s' is not an XML log: line %lu: %s", path, line,
                       XML_ErrorString(error));
    return 0;
}

int read_xml_log(ReportLog *log, const char *path, const char *text)
{
    enum { BLOCK = 1 << 16 };
    Reader r = {.parser = XML_ParserCreate("UTF-8"), .log = log};
    if (!r.parser)
        return vh_out_of_memory(&console);
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, start_element, end_element);
    XML_SetCharacterDataHandler(r.parser, take_text);
    /* Expat copies what it is given. */
    for (int length = BLOCK; length == BLOCK; text += length) {
        length = (int)strnlen(text, BLOCK);
        if (XML_Parse(r.parser, text, length, length < BLOCK) != XML_STATUS_OK)
            break;
    }
    const int status = judge(&r, path);
    XML_ParserFree(r.parser);
    vh_text_free(&r.name);
    vh_text_free(&r.code);
    vh_text_free(&r.message);
    return status;
}
