/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/baseline.h"

#include <math.h>
#include <string.h>

#include "base/option_syntax.h"
#include "base/path.h"
#include "log/escape.h"
#include "scores/keys.h"
#include "tools/common/console.h"
#include "tools/common/summary_file.h"
#include "tools/score/settings.h"

static int read_limits(Baseline *b, const ScoreOptions *o)
{
    json_t *entries;
    int status = vh_parse_option_list(&entries, o->max_drop.data, "--max-drop", &console);
    b->limits = json_object();
    for (size_t i = 0; i < json_array_size(entries) && status == 0; i++)
        if (json_object_update(b->limits, json_array_get(entries, i)))
            status = vh_out_of_memory(&console);
    json_decref(entries);
    const char *key;
    json_t *limit;
    json_object_foreach(b->limits, key, limit)
    {
        double number;
        const int column = vh_table_find(&o->keys, key);
        if (status == 0 && !vh_parse_number(json_string_value(limit), &number))
            status = vh_fail(&console, -EINVAL, "--max-drop: '%s' is no number",
                             json_string_value(limit));
        if (status == 0 && (column < 0 || o->keys.columns[column].line < 0) &&
            !vh_values_find(&o->keys.aggregates, key))
            status = vh_fail(&console, -EINVAL, "--max-drop: this run has no score '%s'", key);
    }
    return status;
}

static void add_names(VhText *key, const char *file, const char *reference, bool own_names)
{
    const char *const names[] = {file, reference};
    for (int i = 0; i < 2; i++) {
        vh_add_json_string(key, own_names ? vh_file_name(names[i]) : names[i]);
    }
}

static int index_encodes(Baseline *b, bool own_names)
{
    json_t *index = b->by_names[own_names] = json_object(), *entry;
    size_t i;
    int status = 0;
    json_array_foreach(json_object_get(b->summary, "encodes"), i, entry)
    {
        VhText key = {0};
        add_names(&key, vh_option_in(entry, "file"), vh_option_in(entry, "reference"), own_names);
        if (!json_object_get(index, vh_text_string(&key)))
            json_object_set_new_nocheck(index, vh_text_string(&key), json_array());
        if (key.failed || json_array_append(json_object_get(index, key.data), entry))
            status = -ENOMEM;
        vh_text_free(&key);
    }
    return status;
}

int baseline_read(Baseline *b, const ScoreOptions *o)
{
    if (!o->baseline)
        return 0;
    const int status = summary_read(&b->summary, o->baseline);
    if (status < 0)
        return status;
    if (index_encodes(b, false) < 0 || index_encodes(b, true) < 0)
        return vh_out_of_memory(&console);
    if (!json_object_get(json_array_get(json_object_get(b->summary, "encodes"), 0), "settings") &&
        json_object_size(
            json_object_get(json_array_get(json_object_get(b->summary, "encodes"), 0), "scores")))
        vh_message(&console, VMAFHIP_WARNING,
                   "the baseline '%s' does not record its models, pooling and size, so they are "
                   "taken to be this run's",
                   o->baseline);
    return read_limits(b, o);
}

void baseline_free(Baseline *b)
{
    json_decref(b->summary);
    json_decref(b->limits);
    json_decref(b->by_names[0]);
    json_decref(b->by_names[1]);
}

/* Its namesakes: by the names as they were given, or else by the files' own, as in a new folder. */
static const json_t *find_entries(const Baseline *b, const Row *row)
{
    const json_t *found = NULL;
    for (int own_names = 0; own_names < 2 && !found; own_names++) {
        VhText key = {0};
        add_names(&key, row->encode.name, row->reference->name, own_names);
        found = json_object_get(b->by_names[own_names], vh_text_string(&key));
        vh_text_free(&key);
    }
    return found;
}

static bool is_ambiguous(const json_t *entries)
{
    const json_t *first = json_object_get(json_array_get(entries, 0), "scores");
    for (size_t i = 1; i < json_array_size(entries); i++)
        if (!json_equal(first, json_object_get(json_array_get(entries, i), "scores")))
            return true;
    return false;
}

/* The code of a doubt that this run does not allow, or NULL. */
static const char *doubt_of(const ScoreOptions *o, const json_t *entry)
{
    const json_t *warnings = json_object_get(entry, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *code = vh_option_in(json_array_get(warnings, i), "code");
        if (code && !is_allowed(o, code))
            return code;
    }
    return NULL;
}

static bool is_comparable(const json_t *entry, Row *row, const char *key)
{
    const json_t *status = json_object_get(entry, "status");
    const json_t *settings = json_object_get(json_object_get(entry, "settings"), key);
    if (!json_object_get(json_object_get(entry, "scores"), key) ||
        !(vh_json_is(status, "passed") || vh_json_is(status, "missed"))) {
        row_add_error(row, "max-drop: the baseline has no %s for the whole of this encode", key);
        return false;
    }
    /* Such a baseline is of a release that chose no model, and converted for none. */
    const json_t *own = json_object_get(row->settings, key);
    if (!settings && (vh_option_in(row->models, key) || vh_option_in(own, "conversion_target"))) {
        row_add_error(
            row,
            "max-drop: %s cannot be compared: the model here is %s, and the baseline does "
            "not record its own. Make the baseline again, or use -m vmaf_v0.6.1.",
            key, vh_option_in(own, "model"));
        return false;
    }
    VhText difference = {0};
    const bool differs = settings && settings_differ(&difference, own, settings);
    if (differs)
        row_add_error(row, "max-drop: %s cannot be compared: %s", key, vh_text_string(&difference));
    vh_text_free(&difference);
    return !differs;
}

static void judge_drop(const ScoreOptions *o, const json_t *entry, Row *row, const char *key,
                       const char *limit)
{
    const json_t *earlier = json_object_get(json_object_get(entry, "scores"), key);
    const double before = json_is_null(earlier) ? INFINITY : json_number_value(earlier),
                 now = row_score(row, key);
    const double drop = vh_sense_of(&o->keys, key) == VH_HIGH_IS_BAD ? now - before : before - now;
    if (now != before && !(drop <= vh_strtod(limit, NULL)))
        row_add_error(row,
                      "max-drop: %s is %.3f, which is %.3f worse than the baseline's %.3f, and the "
                      "limit is %s",
                      key, now, drop, before, limit);
}

void baseline_judge(const Baseline *b, const ScoreOptions *o, Row *row)
{
    if (!b->summary)
        return;
    const json_t *entries = find_entries(b, row), *entry = json_array_get(entries, 0);
    const char *key;
    json_t *limit;
    if (!entry) {
        row_add_error(row, "max-drop: the baseline has no encode and reference of these names");
    } else if (is_ambiguous(entries)) {
        row_add_error(row, "max-drop: the baseline has several encodes of this name");
    } else if (doubt_of(o, entry)) {
        row_add_error(row, "max-drop: the baseline's score was in doubt (%s)", doubt_of(o, entry));
    } else {
        json_object_foreach(b->limits, key, limit)
        {
            if (is_comparable(entry, row, key))
                judge_drop(o, entry, row, key, json_string_value(limit));
        }
    }
}
