/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "log/escape.h"
#include "tools/common/summary_file.h"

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

static void add_scores(VhText *out, const char *before, const VhNamedValues *scores)
{
    vh_text_printf(out, "%s\"scores\": {", before);
    for (int i = 0; i < scores->count; i++) {
        vh_text_add(out, i ? ", " : "");
        add_number(out, scores->items[i].name, scores->items[i].value);
    }
    vh_text_add(out, "}");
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
    add_number(out, "bytes", row_bytes(row));
    vh_text_add(out, ", ");
    if (row_is_still(row))
        add_number(out, "bpp", row_bpp(row));
    else
        add_number(out, "kbps", row->kbps);
    add_scores(out, next, row_has_scores(row) ? &row->scores : &(VhNamedValues){0});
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
    const char *const names[] = {"settings", "match", "events", "segments"};
    const json_t *const members[] = {row->settings, row->match, row->events,
                                     row_has_scores(row) ? row->segments : NULL};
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

static void add_json_mean(VhText *out, const Mean *mean)
{
    add_member(out, "\n    {", "group", mean->group);
    vh_text_printf(out, ", \"count\": %d", mean->n_scored);
    add_scores(out, ", ", &mean->scores);
    vh_text_add(out, "}");
}

static void add_json_bd_rate(VhText *out, const Outcome *outcome, const Comparison *c, int key)
{
    const char *weights = weights_of(outcome->options, outcome->groups.keys[key]);
    if (c->reference)
        add_member(out, "\n    {", "reference", c->reference->name);
    else
        vh_text_add(out, "\n    {\"reference\": null");
    add_member(out, ", ", "group", c->group);
    add_member(out, ", ", "anchor", c->anchor);
    add_member(out, ", ", "metric", outcome->groups.keys[key]);
    if (weights)
        add_member(out, ", ", "weights", weights);
    vh_text_add(out, ", ");
    add_number(out, "percent", c->rates[key].percent);
    if (c->rates[key].reason) {
        VhText reason = {0};
        add_reason(&reason, &c->rates[key]);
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
    const Groups *g = &outcome->groups;
    vh_text_add(out, "\n  ],\n  \"means\": [");
    for (int i = 0; i < g->n_means; i++) {
        vh_text_add(out, i ? "," : "");
        add_json_mean(out, &g->means[i]);
    }
    vh_text_add(out, "\n  ],\n  \"bd_rates\": [");
    for (int i = 0; i < g->n_comparisons * g->n_keys; i++) {
        vh_text_add(out, i ? "," : "");
        add_json_bd_rate(out, outcome, &g->comparisons[i / g->n_keys], i % g->n_keys);
    }
    vh_text_add(out, g->n_comparisons ? "\n  ]\n}\n" : "]\n}\n");
}

static void add_markdown_summary(VhText *out, const Outcome *outcome)
{
    add_tables(out, outcome, &markdown_style);
}

static void add_markdown_bd_rates(VhText *out, const Outcome *outcome)
{
    add_bd_table(out, outcome, &markdown_style);
}

static bool is_json_summary(const char *head)
{
    return vh_json_starts_with_member(head, "encodes") &&
           (vh_json_starts_with_member(head, "first_metric") ||
            vh_json_starts_with_member(head, "bd_rates"));
}

static bool is_markdown_summary(const char *head)
{
    const char *titles = strstr(head, "| size | kb/s |") ?: strstr(head, "| size | bytes |");
    return !strncmp(head, "| file |", strlen("| file |")) && titles &&
           titles < head + strcspn(head, "\n");
}

static bool is_markdown_bd_table(const char *head)
{
    return !strncmp(head, "| BD-rate on | group |", strlen("| BD-rate on | group |"));
}

static bool has_ending(const char *path, const char *ending)
{
    return strrchr(path, '.') && !strcasecmp(strrchr(path, '.'), ending);
}

static bool is_markdown_name(const char *path)
{
    return has_ending(path, ".md") || has_ending(path, ".markdown");
}

const SummaryFormat *summary_format_for(const char *path)
{
    static const SummaryFormat json = {{VH_REFUSAL("summary"), is_json_summary}, add_json_summary};
    static const SummaryFormat markdown = {{VH_REFUSAL("summary"), is_markdown_summary},
                                           add_markdown_summary};
    if (!strcmp(path, "-") || has_ending(path, ".json"))
        return &json;
    return has_ending(path, ".csv") ? &csv_summary_format
           : is_markdown_name(path) ? &markdown
                                    : NULL;
}

const SummaryFormat *bd_format_for(const char *path)
{
    static const SummaryFormat markdown = {{VH_REFUSAL("table of BD-rates"), is_markdown_bd_table},
                                           add_markdown_bd_rates};
    return has_ending(path, ".csv") ? &csv_bd_format : is_markdown_name(path) ? &markdown : NULL;
}
