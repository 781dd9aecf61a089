/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/script_json.h"

#include <math.h>

#include "log/escape.h"

/* JSON leaves '<' as it is, with which a name could end the element. */
static int add_guarded(const char *json, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++) {
        if (json[i] == '<')
            vh_text_add(out, "\\u003c");
        else
            vh_text_append(out, json + i, 1);
    }
    return 0;
}

void script_add_string(VhText *out, const char *string)
{
    VhText json = {0};
    vh_add_json_string(&json, string);
    add_guarded(vh_text_string(&json), json.length, out);
    out->failed |= json.failed;
    vh_text_free(&json);
}

void script_add_number(VhText *out, double value)
{
    vh_text_printf(out, isfinite(value) ? "%.17g" : "null", value);
}

void script_add_value(VhText *out, const json_t *value)
{
    out->failed |= json_dump_callback(value, add_guarded, out, JSON_COMPACT | JSON_ENCODE_ANY) != 0;
}

void script_add_string_member(VhText *out, const char *name, const char *string)
{
    vh_text_printf(out, ",\"%s\":", name);
    script_add_string(out, string);
}

void script_add_number_member(VhText *out, const char *name, double value)
{
    vh_text_printf(out, ",\"%s\":", name);
    script_add_number(out, value);
}
