/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

static json_t *read_word(VhScanner *scanner)
{
    const char *word = vh_scan_word(scanner);
    if (!strcmp(word, "null"))
        return json_null();
    if (!strcmp(word, "true") || !strcmp(word, "false"))
        return json_boolean(*word == 't');
    char *end;
    const double number = vh_strtod(word, &end);
    if (!*end && !word[strspn(word, "0123456789+-.eE")] && isfinite(number))
        return json_real(number);
    scanner->cut_off |=
        !scanner->expected && scanner->next == EOF && strchr("-0123456789tfn", *word);
    vh_scan_refuse(scanner, "a value");
    return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it */
static json_t *read_value(VhScanner *scanner, int depth);

static json_t *read_object(VhScanner *scanner, int depth)
{
    json_t *object = json_object();
    for (int64_t i = 0; object && vh_scan_member(scanner, i); i++) {
        char *name = vh_text_take(&scanner->string);
        json_t *value = read_value(scanner, depth);
        if (value && json_object_set_new_nocheck(object, name, value))
            vh_scan_out_of_memory(scanner);
        free(name);
    }
    return object;
}

static json_t *read_array(VhScanner *scanner, int depth)
{
    json_t *array = json_array();
    for (int64_t i = 0; array && vh_scan_item(scanner, i); i++) {
        json_t *value = read_value(scanner, depth);
        if (value && json_array_append_new(array, value))
            vh_scan_out_of_memory(scanner);
    }
    return array;
}

static json_t *read_value(VhScanner *scanner, int depth)
{
    if (depth == MAX_DEPTH)
        vh_scan_refuse(scanner, "less nesting");
    json_t *value;
    switch (vh_scan_peek(scanner)) {
    case '{':
        value = read_object(scanner, depth + 1);
        break;
    case '[':
        value = read_array(scanner, depth + 1);
        break;
    case '"':
        value = json_string_nocheck(vh_scan_string(scanner));
        break;
    default:
        value = read_word(scanner);
    }
    if (!value && !scanner->expected)
        vh_scan_out_of_memory(scanner);
    if (!scanner->expected)
        return value;
    json_decref(value);
    return NULL;
}
/* NOLINTEND(misc-no-recursion) */

json_t *vh_json_read(VhScanner *scanner)
{
    return read_value(scanner, 0);
}

int vh_json_parse(json_t **document, const char *text, size_t size, VhScanner *scanner)
{
    *document = NULL;
    FILE *file = fmemopen((void *)text, size, "r");
    if (!file)
        return -ENOMEM;
    vh_scan_start(scanner, file);
    json_t *value = vh_json_read(scanner);
    if (vh_scan_peek(scanner) != EOF)
        vh_scan_refuse(scanner, "the end of the file");
    vh_scan_free(scanner);
    (void)fclose(file);
    if (!scanner->expected) {
        *document = value;
        return 0;
    }
    json_decref(value);
    return scanner->out_of_memory ? -ENOMEM : -EINVAL;
}

bool vh_json_starts_with_member(const char *text, const char *name)
{
    FILE *file = *text == '{' ? fmemopen((void *)text, strlen(text), "r") : NULL;
    if (!file)
        return false;
    VhScanner scanner;
    bool found = false;
    vh_scan_start(&scanner, file);
    for (int64_t i = 0; !found && vh_scan_member(&scanner, i); i++) {
        found = !strcmp(vh_text_string(&scanner.string), name);
        vh_scan_skip_value(&scanner);
    }
    vh_scan_free(&scanner);
    (void)fclose(file);
    if (scanner.out_of_memory)
        errno = ENOMEM;
    return found;
}

bool vh_json_is(const json_t *value, const char *string)
{
    return json_is_string(value) && !strcmp(json_string_value(value), string);
}

int vh_json_set_string(json_t *object, const char *key, const char *string)
{
    return json_object_set_new_nocheck(object, key, json_string_nocheck(string)) ? -ENOMEM : 0;
}

static int append(const char *bytes, size_t count, void *out)
{
    vh_text_append(out, bytes, count);
    return 0;
}

void vh_json_add(VhText *out, const json_t *value)
{
    out->failed |= json_dump_callback(value, append, out, 0) != 0;
}
