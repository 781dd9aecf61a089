/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/verdicts.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/option_syntax.h"
#include "log/escape.h"
#include "scores/sense.h"
#include "tools/common/console.h"
#include "tools/report/summary_data.h"

enum { MOST_SUMMARY_BYTES = 256 << 20 };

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

int baseline_read(Baseline *b, const ScoreOptions *o)
{
    if (!o->baseline)
        return 0;
    VhText text = {0};
    VhScanner scanner;
    int status = vh_file_read(o->baseline, MOST_SUMMARY_BYTES, &text);
    if (status < 0)
        vh_message(&console, VMAFHIP_ERROR, "cannot read the baseline '%s': %s", o->baseline,
                   strerror(-status));
    else if (vh_json_parse(&b->summary, vh_text_string(&text), text.length, &scanner) < 0 ||
             !json_is_array(json_object_get(b->summary, "encodes")))
        status = vh_fail(&console, -EINVAL, "the baseline '%s' is not a JSON file from --summary",
                         o->baseline);
    else if (json_number_value(json_object_get(b->summary, "format_version")) > SUMMARY_VERSION)
        status =
            vh_fail(&console, -EINVAL, "the baseline '%s' is from a later vmaf-hip", o->baseline);
    vh_text_free(&text);
    return status < 0 ? status : read_limits(b, o);
}

void baseline_free(Baseline *b)
{
    json_decref(b->summary);
    json_decref(b->limits);
}

static bool same_file(const json_t *entry, const char *member, const VhText *name, bool anywhere)
{
    const char *theirs = json_string_value(json_object_get(entry, member)),
               *ours = vh_text_string(name);
    if (theirs && anywhere) {
        theirs = strrchr(theirs, '/') ? strrchr(theirs, '/') + 1 : theirs;
        ours = strrchr(ours, '/') ? strrchr(ours, '/') + 1 : ours;
    }
    return theirs && !strcmp(theirs, ours);
}

/* By both names as they were given, or else by one match of the files' own names, as in a new
 * folder. */
static const json_t *find_entry(const Baseline *b, const Row *row)
{
    const json_t *entries = json_object_get(b->summary, "encodes"), *found = NULL;
    VhText file = {0}, reference = {0};
    vh_add_utf8(&file, row->encode.name);
    vh_add_utf8(&reference, row->reference->name);
    for (int anywhere = 0, count = 0; anywhere < 2 && !count; anywhere++) {
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            if (same_file(entry, "file", &file, anywhere) &&
                same_file(entry, "reference", &reference, anywhere))
                found = count++ && anywhere ? NULL : entry;
        }
    }
    vh_text_free(&file);
    vh_text_free(&reference);
    return found;
}

static void judge_drop(const ScoreOptions *o, const json_t *entry, Row *row, const char *key,
                       const char *limit)
{
    const json_t *earlier = json_object_get(json_object_get(entry, "scores"), key);
    const json_t *status = json_object_get(entry, "status");
    if (!earlier || vh_json_is(status, "partial") || vh_json_is(status, "failed")) {
        row_add_error(row, "max-drop: the baseline has no %s for the whole of this encode", key);
        return;
    }
    const int column = vh_table_find(&o->keys, key);
    const bool high_is_bad = column < 0 ? !strcmp(key, VH_DROPPED) || !strcmp(key, VH_REPEATED)
                                        : vh_sense_of(&o->keys, column) == VH_HIGH_IS_BAD;
    const double before = json_is_null(earlier) ? INFINITY : json_number_value(earlier),
                 now = row_score(row, key);
    const double drop = high_is_bad ? now - before : before - now;
    if (now != before && !(drop <= vh_strtod(limit, NULL)))
        row_add_error(row,
                      "max-drop: %s is %.3f, which is %.3f worse than the baseline's %.3f, and the "
                      "limit is %s",
                      key, now, drop, before, limit);
}

bool is_allowed(const ScoreOptions *o, const VhWarning *warning)
{
    char word[64];
    vh_snprintf(word, sizeof word, ",%s,", warning->code);
    return !vh_is_doubt(warning) || strstr(vh_text_string(&o->allowed), word) ||
           strstr(vh_text_string(&o->allowed), ",all,");
}

void judge_row(const ScoreOptions *o, const Baseline *b, Row *row)
{
    if (row->state != ROW_SCORED)
        return;
    for (const VhWarning *w = row->warnings.items;
         w && w < row->warnings.items + row->warnings.count; w++)
        if (!is_allowed(o, w))
            row_add_error(row, "in doubt (%s): %s", w->code, w->text);
    const json_t *entry = b->summary ? find_entry(b, row) : NULL;
    const char *key;
    json_t *limit;
    json_object_foreach(b->limits, key, limit)
        judge_drop(o, entry, row, key, json_string_value(limit));
}
