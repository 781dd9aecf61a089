/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/summary.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "log/escape.h"
#include "tools/common/summary_file.h"

#define CSV_TITLES "file,reference,group,status,width,height,frames,kbps"

static void add_number(VhText *out, const char *name, double value)
{
    vh_add_json_string(out, name);
    vh_text_printf(out, isfinite(value) ? ": %.17g" : ": null", value);
}

static void add_member(VhText *out, const char *before, const char *name, const char *string)
{
    vh_text_printf(out, "%s\"%s\": ", before, name);
    vh_add_json_string(out, string);
}

static void add_json_remarks(VhText *out, const Row *row, const char *next)
{
    vh_text_printf(out, "%s\"warnings\": [", next);
    for (int i = 0; i < row->warnings.count; i++) {
        add_member(out, i ? ", {" : "{", "code", row->warnings.items[i].code);
        add_member(out, ", ", "text", row->warnings.items[i].text);
        vh_text_add(out, "}");
    }
    vh_text_printf(out, "]%s\"errors\": [", next);
    for (const char *error = NULL; (error = vh_text_next_item(&row->errors, error));) {
        vh_text_add(out, error == row->errors.data ? "" : ", ");
        vh_add_json_string(out, error);
    }
    vh_text_add(out, "]");
}

static void add_json_row(VhText *out, const Outcome *outcome, const Row *row)
{
    static const char next[] = ",\n      ";
    add_member(out, "\n    {\n      ", "file", row->encode.name);
    add_member(out, next, "reference", row->reference->name);
    if (outcome->rows->has_groups) {
        add_member(out, next, "group", group_of(row));
        vh_text_printf(out, "%s\"on_hull\": %s", next, row->on_hull ? "true" : "false");
    }
    add_member(out, next, "status", row_status(row));
    vh_text_printf(out, "%s\"width\": %d, \"height\": %d, \"frames\": %" PRId64 ", ", next,
                   row->encode.info.width, row->encode.info.height, row->n_frames);
    add_number(out, "kbps", row->kbps);
    vh_text_printf(out, "%s\"scores\": {", next);
    for (int i = 0; row_has_scores(row) && i < row->scores.count; i++) {
        vh_text_add(out, i ? ", " : "");
        add_number(out, row->scores.items[i].name, row->scores.items[i].value);
    }
    vh_text_add(out, "}");
    if (row_has_scores(row)) {
        vh_text_add(out, next);
        add_number(out, "worst_5_percent", row->tail);
        vh_text_printf(out, "%s\"worst_frame\": {\"frameNum\": %" PRId64 ", ", next,
                       row->worst_frame);
        add_number(out, "pts_time", row->worst_time);
        vh_text_add(out, ", ");
        add_number(out, "score", row->worst_score);
        vh_text_add(out, "}");
    }
    const char *const names[] = {"settings", "match", "events"};
    const json_t *const members[] = {row->settings, row->match, row->events};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (members[i]) {
            vh_text_printf(out, "%s\"%s\": ", next, names[i]);
            vh_json_add(out, members[i]);
        }
    }
    if (row->has_log)
        add_member(out, next, "log", row->log_path.data);
    add_json_remarks(out, row, next);
    vh_text_add(out, "\n    }");
}

static void add_json_comparison(VhText *out, const Comparison *c)
{
    add_member(out, "\n    {", "reference", c->reference->name);
    add_member(out, ", ", "group", c->group);
    add_member(out, ", ", "anchor", c->anchor);
    add_member(out, ", ", "metric", c->key);
    vh_text_add(out, ", ");
    add_number(out, "percent", c->percent);
    if (c->reason) {
        VhText reason = {0};
        describe_comparison(&reason, c);
        add_member(out, ", ", "reason", vh_text_string(&reason));
        vh_text_free(&reason);
    }
    vh_text_add(out, "}");
}

void add_json_summary(VhText *out, const Outcome *outcome)
{
    vh_text_printf(out, "{\n  \"format_version\": %d", SUMMARY_VERSION);
    add_member(out, ",\n  ", "first_metric",
               outcome->options->keys.keys[outcome->options->first_key]);
    vh_text_add(out, ",\n  \"encodes\": [");
    for (int i = 0; i < outcome->rows->count; i++) {
        vh_text_add(out, i ? "," : "");
        add_json_row(out, outcome, &outcome->rows->items[i]);
    }
    vh_text_add(out, "\n  ],\n  \"bd_rates\": [");
    for (int i = 0; i < outcome->comparisons.count; i++) {
        vh_text_add(out, i ? "," : "");
        add_json_comparison(out, &outcome->comparisons.items[i]);
    }
    vh_text_add(out, outcome->comparisons.count ? "\n  ]\n}\n" : "]\n}\n");
}

static void add_csv_number(VhText *out, double value)
{
    vh_text_printf(out, isnan(value) ? "," : ",%.6f", value);
}

/* The titles if `row` is NULL. */
static void add_csv_score(VhText *out, const Row *row, const char *key)
{
    if (row) {
        add_csv_number(out, row_has_scores(row) ? row_score(row, key) : NAN);
        return;
    }
    vh_text_add(out, ",");
    vh_add_csv_field(out, key);
}

static void add_csv_scores(VhText *out, const VhTable *keys, const Row *row)
{
    for (int c = 0; c < keys->n_columns; c++)
        if (keys->columns[c].line >= 0)
            add_csv_score(out, row, keys->keys[c]);
    for (int i = 0; i < keys->aggregates.count; i++)
        if (vh_table_find(keys, keys->aggregates.items[i].name) < 0)
            add_csv_score(out, row, keys->aggregates.items[i].name);
}

static void add_csv_summary(VhText *out, const Outcome *outcome)
{
    vh_text_add(out, CSV_TITLES);
    add_csv_scores(out, &outcome->options->keys, NULL);
    vh_text_add(out, ",worst_5_percent,worst_frame,on_hull,errors\n");
    for (const Row *row = outcome->rows->items; row < outcome->rows->items + outcome->rows->count;
         row++) {
        const char *const words[] = {row->encode.name, row->reference->name, group_of(row),
                                     row_status(row)};
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            vh_add_csv_field(out, words[i]);
            vh_text_add(out, ",");
        }
        vh_text_printf(out, "%d,%d,%" PRId64, row->encode.info.width, row->encode.info.height,
                       row->n_frames);
        add_csv_number(out, row->kbps);
        add_csv_scores(out, &outcome->options->keys, row);
        add_csv_number(out, row_has_scores(row) ? row->tail : NAN);
        vh_text_printf(out, row_has_scores(row) ? ",%" PRId64 : ",", row->worst_frame);
        vh_text_add(out, row->on_hull ? ",yes," : ",,");
        VhText errors = {0};
        row_join_errors(&errors, row, "; ");
        vh_add_csv_field(out, vh_text_string(&errors));
        vh_text_free(&errors);
        vh_text_add(out, "\n");
    }
}

static void add_markdown_text(VhText *out, const char *text)
{
    VhText mended = {0};
    vh_add_utf8(&mended, text);
    for (const char *c = vh_text_string(&mended); *c; c++) {
        /* An underscore within a word is no emphasis. */
        const bool within =
            *c == '_' && c > mended.data && isalnum((uint8_t)c[-1]) && isalnum((uint8_t)c[1]);
        const bool starts_block =
            c == mended.data && c[1] && strchr("-+=", *c) && !isdigit((uint8_t)c[1]);
        if (starts_block || (!within && strchr("\\`*_[]<>|&~#$", *c)))
            vh_text_add(out, "\\");
        vh_text_append(out, (uint8_t)*c < ' ' ? " " : c, 1);
    }
    vh_text_free(&mended);
}

static void add_markdown_summary(VhText *out, const Outcome *outcome)
{
    VhText items = {0};
    for (int i = -1; i < outcome->rows->count; i++) {
        vh_text_clear(&items);
        const int n_words = add_cells(&items, outcome, i < 0 ? NULL : &outcome->rows->items[i]);
        int count = 0;
        for (const char *cell = NULL; (cell = vh_text_next_item(&items, cell)); count++) {
            vh_text_add(out, count ? " | " : "| ");
            add_markdown_text(out, cell);
        }
        vh_text_add(out, " |\n");
        for (int column = 0; i < 0 && column < count; column++)
            vh_text_printf(out, "|%s%s",
                           column < n_words ? "---" : "--:", column + 1 < count ? "" : "|\n");
    }
    vh_text_clear(&items);
    add_remarks(&items, outcome);
    vh_text_add(out, items.length ? "\n" : "");
    for (const char *line = NULL; (line = vh_text_next_item(&items, line));) {
        vh_text_add(out, "- ");
        add_markdown_text(out, line);
        vh_text_add(out, "\n");
    }
    out->failed |= items.failed;
    vh_text_free(&items);
}

static bool is_json_summary(const char *head)
{
    return vh_json_starts_with_member(head, "encodes") &&
           (vh_json_starts_with_member(head, "first_metric") ||
            vh_json_starts_with_member(head, "bd_rates"));
}

static bool is_csv_summary(const char *head)
{
    return !strncmp(head, CSV_TITLES, strlen(CSV_TITLES));
}

static bool is_markdown_summary(const char *head)
{
    const char *titles = strstr(head, "| size | kb/s |");
    return !strncmp(head, "| file |", strlen("| file |")) && titles &&
           titles < head + strcspn(head, "\n");
}

const SummaryFormat *summary_format_for(const char *path)
{
    static const SummaryFormat json = {{VH_REFUSAL("summary"), is_json_summary}, add_json_summary};
    static const SummaryFormat csv = {{VH_REFUSAL("summary"), is_csv_summary}, add_csv_summary};
    static const SummaryFormat markdown = {{VH_REFUSAL("summary"), is_markdown_summary},
                                           add_markdown_summary};
    const char *dot = strrchr(path, '.');
    if (!strcmp(path, "-") || (dot && !strcasecmp(dot, ".json")))
        return &json;
    if (dot && !strcasecmp(dot, ".csv"))
        return &csv;
    return dot && (!strcasecmp(dot, ".md") || !strcasecmp(dot, ".markdown")) ? &markdown : NULL;
}
