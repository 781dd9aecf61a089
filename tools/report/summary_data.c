/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/summary_data.h"

#include <stdlib.h>
#include <string.h>

#include "scores/curves.h"
#include "tools/report/data.h"
#include "tools/report/keys.h"
#include "tools/report/script_json.h"

static const char *text_of(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

/* The scores of a run that was stopped are not those of its encode. */
static bool is_point(const json_t *encode, const char *key)
{
    const char *status = text_of(encode, "status");
    return (!strcmp(status, "passed") || !strcmp(status, "missed")) &&
           json_number_value(json_object_get(encode, "kbps")) > 0 &&
           json_is_number(json_object_get(json_object_get(encode, "scores"), key));
}

static bool same_group(const json_t *a, const json_t *b)
{
    return !strcmp(text_of(a, "reference"), text_of(b, "reference")) &&
           !strcmp(text_of(a, "group"), text_of(b, "group"));
}

/* For each group of each reference, the places of the encodes on its hull, by rising rate. */
static void add_hulls(VhText *out, const json_t *encodes, const char *key)
{
    const int count = (int)json_array_size(encodes), sense = vh_key_meaning(key, NULL)->sense;
    VhPoint *points = calloc(count, sizeof *points);
    bool *is_taken = calloc(count, sizeof *is_taken);
    out->failed |= !points || !is_taken;
    for (int first = 0; points && is_taken && first < count; first++) {
        if (is_taken[first])
            continue;
        int n_points = 0;
        for (int i = first; i < count; i++) {
            const json_t *encode = json_array_get(encodes, i);
            if (is_taken[i] || !same_group(encode, json_array_get(encodes, first)))
                continue;
            is_taken[i] = true;
            const json_t *score = json_object_get(json_object_get(encode, "scores"), key);
            if (is_point(encode, key))
                points[n_points++] = (VhPoint){json_number_value(json_object_get(encode, "kbps")),
                                               sense * json_number_value(score), i};
        }
        vh_sort_points(points, n_points);
        n_points = vh_keep_hull(points, n_points);
        vh_text_add(out, first ? ",[" : "[");
        for (int i = 0; i < n_points; i++)
            vh_text_printf(out, i ? ",%d" : "%d", points[i].id);
        vh_text_add(out, "]");
    }
    free(points);
    free(is_taken);
}

/* These aggregates of pair=content are counts. */
static bool is_quality(const char *key)
{
    return vh_key_meaning(key, NULL)->sense && strcmp(key, "dropped_frames") != 0 &&
           strcmp(key, "repeated_frames") != 0;
}

void report_add_summary(VhText *out, json_t *summary)
{
    json_t *encodes = json_object_get(summary, "encodes"), *scores = json_object(), *item;
    size_t i;
    json_array_foreach(encodes, i, item) out->failed |=
        json_object_update(scores, json_object_get(item, "scores")) < 0;
    /* The page has no use for these, and release 1.0 put a URL's query into a log's name. */
    json_array_foreach(encodes, i, item)
    {
        json_object_del(item, "log");
        json_object_del(item, "settings");
    }
    vh_text_add(out, "{\"encodes\":");
    script_add_value(out, encodes);
    vh_text_add(out, ",\n\"bdRates\":");
    script_add_value(out, json_object_get(summary, "bd_rates"));
    script_add_string_member(out, "firstKey", text_of(summary, "first_metric"));
    vh_text_add(out, ",\"metrics\":[");
    const char *key, *separator = "";
    json_object_foreach(scores, key, item)
    {
        if (!is_quality(key))
            continue;
        vh_text_printf(out, "%s\n{\"about\":", separator);
        report_add_about(out, key);
        vh_text_add(out, ",\"hulls\":[");
        add_hulls(out, encodes, key);
        vh_text_add(out, "]}");
        separator = ",";
    }
    vh_text_add(out, "]}");
    json_decref(scores);
}
