/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/json.h"

#include <string.h>

#include "base/json_scanner.h"

typedef struct Source {
    const char *at, *end;
    bool out_of_memory;
} Source;

/*
 * If Jansson 2.14 cannot grow its buffer for a token, it drops a character and goes on. So it gets
 * one byte at a time, and none after malloc has failed.
 */
static size_t give_byte(void *byte, size_t room, void *context)
{
    Source *source = context;
    source->out_of_memory |= errno == ENOMEM;
    if (!room || source->out_of_memory || source->at == source->end)
        return 0;
    *(char *)byte = *source->at++;
    return 1;
}

int vh_json_parse(json_t **value, const char *text, size_t size, size_t flags, json_error_t *error)
{
    Source source = {text, text + size, false};
    errno = 0;
    *value = json_load_callback(give_byte, &source, flags, error);
    if (!source.out_of_memory && errno != ENOMEM)
        return *value ? 0 : -EINVAL;
    json_decref(*value);
    *value = NULL;
    return -ENOMEM;
}

bool vh_json_starts_with_member(const char *text, const char *name)
{
    VhScanner scanner;
    bool found = false;
    vh_scan_start(&scanner, text, strlen(text), NULL);
    for (int64_t i = 0; !found && vh_scan_member(&scanner, i); i++) {
        found = !strcmp(vh_text_string(&scanner.string), name);
        vh_scan_value(&scanner, NULL);
    }
    vh_text_free(&scanner.string);
    if (scanner.fault.out_of_memory)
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
    out->failed |= json_dump_callback(value, append, out, JSON_REAL_PRECISION(15)) != 0;
}
