/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <expat.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/option_syntax.h"
#include "tools/common/console.h"
#include "tools/report/log_reader.h"

typedef struct Reader {
    XML_Parser parser;
    VhLog *log;
    VhText name;          /* the last one that was unescaped */
    VhText code, message; /* of a <warning> or an <error> */
    bool has_root, in_message;
    VhFault fault;
    int64_t line; /* of that fault */
} Reader;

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
        vh_fault_expect(&r->fault, "a number");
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
    VhTable *table = &r->log->table;
    vh_frame_begin(table, &r->fault);
    for (int n_scores = 0; *attributes && !r->fault.expected; attributes += 2) {
        int field = vh_field_named(*attributes);
        /* Here pts_time can only be a model's name. */
        if (field == VH_FIELD_NONE || field == VH_FIELD_TIME)
            field = vh_column_named(table, unescape(r, *attributes), n_scores++, &r->fault);
        vh_frame_set(table, field, number_in(r, attributes[1]), &r->fault);
    }
    vh_frame_end(table, &r->fault);
}

static int set_text(Reader *r, VhMember member, const char *text)
{
    return vh_log_set(r->log, member, json_string_nocheck(text));
}

static int read_notes(Reader *r, const char **attributes)
{
    int status = 0;
    for (; *attributes && status == 0; attributes += 2) {
        char *end;
        const double number = vh_strtod(attributes[1], &end);
        if (!strcmp(*attributes, vh_member_names[VH_MEMBER_CONVERSION]))
            status = set_text(r, VH_MEMBER_CONVERSION, attributes[1]);
        else if (!strcmp(*attributes, "fps"))
            r->log->fps = number;
        else if (end > attributes[1])
            status = vh_values_set(&r->log->notes, unescape(r, *attributes),
                                   number_in(r, attributes[1]));
    }
    return status;
}

static int read_colour(Reader *r, const char **attributes)
{
    json_t **colour = &r->log->members[VH_MEMBER_COLOUR], *tags = json_object();
    *colour = *colour ? *colour : json_object();
    int status = json_object_set_new(*colour, value_of(attributes, "input"), tags);
    for (; *attributes && status == 0; attributes += 2)
        if (strcmp(*attributes, "input") != 0)
            status = vh_json_set_string(tags, *attributes, attributes[1]);
    return status;
}

static int read_model(Reader *r, const char **attributes)
{
    json_t **models = &r->log->members[VH_MEMBER_MODELS];
    *models = *models ? *models : json_object();
    return vh_json_set_string(*models, value_of(attributes, "name"),
                              value_of(attributes, "version"));
}

static json_t *value_of_word(const char *word, size_t length)
{
    double number;
    json_t *string = json_stringn_nocheck(word, length);
    if (!vh_parse_number(vh_json_text(string), &number) || !isfinite(number))
        return string;
    json_decref(string);
    return json_real(number);
}

/* An object is written as its values alone, with spaces between them. */
static json_t *value_of_words(const char *name, const char *words)
{
    static const char *const crop[] = {"width", "height", "x", "y", NULL};
    static const char *const change[] = {"from", "to", "frameNum", NULL};
    if (!strchr(words, ' '))
        return value_of_word(words, strlen(words));
    json_t *object = json_object();
    for (const char *const *key = strstr(name, "_crop") ? crop : change; *key && *words; key++) {
        const size_t length = strcspn(words, " ");
        if (json_object_set_new(object, *key, value_of_word(words, length)) < 0) {
            json_decref(object);
            return NULL;
        }
        words += length + strspn(words + length, " ");
    }
    return object;
}

/* A <match> or an <event>, as a JSON log has it. */
static json_t *object_of(Reader *r, const char **attributes)
{
    json_t *object = json_object();
    for (; *attributes; attributes += 2) {
        if (json_object_set_new(object, unescape(r, *attributes),
                                value_of_words(*attributes, attributes[1])) < 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static int read_event(Reader *r, const char **attributes)
{
    json_t **events = &r->log->members[VH_MEMBER_EVENTS];
    *events = *events ? *events : json_array();
    return json_array_append_new(*events, object_of(r, attributes));
}

static int read_aggregates(Reader *r, const char **attributes)
{
    int status = 0;
    for (; *attributes && status == 0; attributes += 2)
        status = vh_values_set(&r->log->table.aggregates, unescape(r, *attributes),
                               number_in(r, attributes[1]));
    return status;
}

static void start_element(void *reader, const char *tag, const char **attributes)
{
    Reader *r = reader;
    int status = 0;
    if (!r->has_root && strcmp(tag, "VMAF") != 0)
        vh_fault_expect(&r->fault, "<VMAF>");
    else if (!r->has_root)
        status = set_text(r, VH_MEMBER_VERSION, value_of(attributes, "version"));
    else if (!strcmp(tag, "frame"))
        read_frame(r, attributes);
    else if (!strcmp(tag, "fyi"))
        status = read_notes(r, attributes);
    else if (!strcmp(tag, "colour"))
        status = read_colour(r, attributes);
    else if (!strcmp(tag, "model"))
        status = read_model(r, attributes);
    else if (!strcmp(tag, "match"))
        status = vh_log_set(r->log, VH_MEMBER_MATCH, object_of(r, attributes));
    else if (!strcmp(tag, "event"))
        status = read_event(r, attributes);
    else if (!strcmp(tag, "aggregate_metrics"))
        status = read_aggregates(r, attributes);
    else if (!strcmp(tag, "warning"))
        vh_text_add(&r->code, value_of(attributes, "code"));
    r->has_root = true;
    r->in_message = !strcmp(tag, "warning") || !strcmp(tag, "error");
    vh_fault_check_memory(&r->fault, status < 0);
    r->line = (int64_t)XML_GetCurrentLineNumber(r->parser);
    if (r->fault.expected)
        XML_StopParser(r->parser, XML_FALSE);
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
    r->in_message = false;
    vh_text_clear(&r->code);
    vh_text_clear(&r->message);
}

static int judge(Reader *r, const char *path)
{
    const enum XML_Error error = XML_GetErrorCode(r->parser);
    if (!r->fault.expected)
        r->line = (int64_t)XML_GetCurrentLineNumber(r->parser);
    r->fault.cut_off = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN;
    vh_fault_check_memory(&r->fault, error == XML_ERROR_NO_MEMORY || r->name.failed ||
                                         r->code.failed || r->message.failed ||
                                         r->log->errors.failed || r->log->warnings.failed);
    if (error == XML_ERROR_NONE || r->fault.expected || r->fault.cut_off)
        return check_fault(&r->fault, path, "an XML log", r->line);
    return vh_fail(&console, -EINVAL, "'%s' is not an XML log: line %" PRId64 ": %s", path, r->line,
                   XML_ErrorString(error));
}

int read_xml_log(VhLog *log, const char *path, const char *text)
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
