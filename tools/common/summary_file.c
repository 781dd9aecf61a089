/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/summary_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "tools/common/console.h"
#include "tools/common/secrets.h"

enum { MOST_BYTES = 256 << 20 };

/* Takes `text` over. */
static int replace_string(json_t *string, char *text)
{
    const bool failed = !text || json_string_set_nocheck(string, text);
    free(text);
    return failed ? vh_out_of_memory(&console) : 0;
}

static int make_name_public(json_t *object, const char *member, json_t **urls)
{
    json_t *name = json_object_get(object, member);
    return replace_string(name, distinct_public_name(urls, json_string_value(name)));
}

/* A score in quotes must not count as 0, against which any would pass. */
static const char *key_without_number(json_t *scores)
{
    const char *key;
    json_t *score;
    json_object_foreach(scores, key, score)
    {
        if (!json_is_number(score) && !json_is_null(score))
            return key;
    }
    return NULL;
}

static bool is_status(const char *word)
{
    return !strcmp(word, "passed") || !strcmp(word, "missed") || !strcmp(word, "partial") ||
           !strcmp(word, "failed");
}

static int take_encode(json_t *encode, const char *path, size_t number, json_t **urls)
{
    const char *text, *status;
    json_t *errors, *item;
    json_error_t error;
    size_t i;
    if (json_unpack_ex(encode, &error, 0, "{s:s, s:s, s:s, s:{}, s?{}, s?[], s:[], s:o}", "file",
                       &text, "reference", &text, "status", &status, "scores", "settings",
                       "warnings", "errors", "errors", &errors) < 0)
        return vh_fail(&console, -EINVAL, "'%s', encode %zu: %s", path, number, error.text);
    if (!is_status(status))
        return vh_fail(&console, -EINVAL,
                       "'%s', encode %zu: its status is not passed, missed, partial or failed",
                       path, number);
    const char *key = key_without_number(json_object_get(encode, "scores"));
    if (key)
        return vh_fail(&console, -EINVAL, "'%s', encode %zu: its %s is no number", path, number,
                       key);
    json_array_foreach(errors, i, item)
    {
        if (!json_is_string(item))
            return vh_fail(&console, -EINVAL, "'%s', encode %zu: errors is no list of texts", path,
                           number);
        VhText public = {0};
        add_public_text(&public, json_string_value(item));
        if (replace_string(item, vh_text_take(&public)) < 0)
            return -ENOMEM;
    }
    return make_name_public(encode, "reference", urls) ?: make_name_public(encode, "file", urls);
}

static int take_bd_rate(json_t *rate, const char *path, size_t number, json_t **urls)
{
    const char *text;
    json_error_t error;
    const bool is_mean = json_is_null(json_object_get(rate, "reference"));
    if (json_unpack_ex(rate, &error, 0, "{s:s, s:s, s:s}", "group", &text, "anchor", &text,
                       "metric", &text) < 0 ||
        (!is_mean && json_unpack_ex(rate, &error, 0, "{s:s}", "reference", &text) < 0))
        return vh_fail(&console, -EINVAL, "'%s', BD-rate %zu: %s", path, number, error.text);
    return is_mean ? 0 : make_name_public(rate, "reference", urls);
}

static int take_summary(json_t *summary, const char *path)
{
    const char *text;
    double version;
    json_t *encodes, *rates, *urls = NULL;
    json_error_t error;
    int status = json_unpack_ex(summary, &error, 0, "{s:F}", "format_version", &version);
    if (status == 0 && version > SUMMARY_VERSION)
        return vh_fail(&console, -EINVAL, "'%s' is a summary of a later release (format %g)", path,
                       version);
    if (status < 0 || json_unpack_ex(summary, &error, 0, "{s:s, s:o, s:o}", "first_metric", &text,
                                     "encodes", &encodes, "bd_rates", &rates) < 0)
        return vh_fail(&console, -EINVAL, "'%s' is not a summary: %s", path, error.text);
    if (!json_array_size(encodes) || !json_is_array(rates))
        return vh_fail(&console, -EINVAL, "'%s' does not list encodes and BD-rates", path);
    for (size_t i = 0; i < json_array_size(encodes) && status == 0; i++)
        status = take_encode(json_array_get(encodes, i), path, i + 1, &urls);
    for (size_t i = 0; i < json_array_size(rates) && status == 0; i++)
        status = take_bd_rate(json_array_get(rates, i), path, i + 1, &urls);
    json_decref(urls);
    return status;
}

int summary_parse(json_t **summary, const VhText *text, const char *path)
{
    json_error_t error;
    const int status =
        vh_json_parse(summary, vh_text_string(text), text->length, JSON_REJECT_DUPLICATES, &error);
    if (status == -ENOMEM)
        return vh_out_of_memory(&console);
    if (status < 0)
        return vh_fail(&console, -EINVAL, "'%s' is not a JSON file from --summary: line %d: %s",
                       path, error.line, error.text);
    return take_summary(*summary, path);
}

int summary_read(json_t **summary, const char *path)
{
    VhText text = {0};
    int status = vh_file_read(path, MOST_BYTES, &text);
    status = status < 0 ? vh_fail(&console, status, "cannot read '%s': %s", path, strerror(-status))
                        : summary_parse(summary, &text, path);
    vh_text_free(&text);
    return status;
}
