/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/summary_data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scores/curves.h"
#include "tools/report/data.h"
#include "tools/report/keys.h"
#include "tools/report/script_json.h"

/* The scores of a run that was stopped are not those of its encode. */
static VhEncode encode_of(const json_t *encode, const char *key)
{
    const json_t *status = json_object_get(encode, "status");
    const json_t *score = json_object_get(json_object_get(encode, "scores"), key);
    const json_t *bpp = json_object_get(encode, "bpp");
    const bool is_point =
        json_is_number(score) && (vh_json_is(status, "passed") || vh_json_is(status, "missed"));
    return (VhEncode){
        vh_json_text(json_object_get(encode, "reference")),
        vh_json_text(json_object_get(encode, "group")),
        json_number_value(json_is_number(bpp) ? bpp : json_object_get(encode, "kbps")),
        is_point ? vh_key_meaning(key, NULL)->sense * json_number_value(score) : NAN};
}

/* For each group of each reference, the places of the encodes on its hull, by rising rate. */
static void add_hulls(VhText *out, const json_t *listed, const char *key)
{
    const int count = (int)json_array_size(listed);
    VhPoint *points = calloc(count, sizeof *points);
    VhEncode *encodes = calloc(count, sizeof *encodes);
    out->failed |= !points || !encodes;
    for (int i = 0; encodes && i < count; i++)
        encodes[i] = encode_of(json_array_get(listed, i), key);
    for (int first = 0; points && encodes && first < count; first++) {
        if (vh_first_of_curve(encodes, first) != first)
            continue;
        const int n_points = vh_keep_hull(points, vh_gather_curve(encodes, count, first, points));
        vh_text_add(out, first ? ",[" : "[");
        for (int i = 0; i < n_points; i++)
            vh_text_printf(out, i ? ",%d" : "%d", points[i].id);
        vh_text_add(out, "]");
    }
    free(points);
    free(encodes);
}

/* These aggregates of pair=content are counts. */
static bool is_quality(const char *key)
{
    return vh_key_meaning(key, NULL)->sense && strcmp(key, "dropped_frames") != 0 &&
           strcmp(key, "repeated_frames") != 0;
}

static void weigh_warnings(VhText *out, const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        json_t *warning = json_array_get(warnings, i);
        if (report_is_fatal(vh_json_text(json_object_get(warning, "code"))))
            out->failed |= json_object_set_new(warning, "isFatal", json_true()) < 0;
    }
}

void report_add_summary(VhText *out, json_t *summary)
{
    json_t *encodes = json_object_get(summary, "encodes"), *scores = json_object(), *item;
    size_t i;
    json_array_foreach(encodes, i, item) out->failed |=
        json_object_update(scores, json_object_get(item, "scores")) < 0;
    vh_text_add(out, "{\"matchings\":[");
    json_array_foreach(encodes, i, item)
    {
        vh_text_add(out, i ? "," : "");
        report_add_matching(out, json_object_get(item, "match"), json_object_get(item, "events"));
        weigh_warnings(out, json_object_get(item, "warnings"));
        /* The page has no use for these, and release 1.0 put a URL's query into a log's name. */
        static const char *const unused[] = {"log", "settings", "match", "events", "segments"};
        for (size_t k = 0; k < VH_COUNT(unused); k++)
            json_object_del(item, unused[k]);
    }
    vh_text_add(out, "],\n\"encodes\":");
    script_add_value(out, encodes);
    vh_text_add(out, ",\n\"bdRates\":");
    script_add_value(out, json_object_get(summary, "bd_rates"));
    script_add_string_member(out, "firstKey",
                             vh_json_text(json_object_get(summary, "first_metric")));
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
