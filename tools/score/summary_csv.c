/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tables as CSV: a row for each encode or each segment, and a row for each BD-rate's curve. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "log/escape.h"
#include "tools/score/summary.h"

#define ROW_TITLES "file,reference,group,status,"
#define BD_TITLES "reference,group,anchor,"

static void add_number(VhText *out, double value)
{
    vh_text_printf(out, isnan(value) ? "," : ",%.6f", value);
}

static void add_text(VhText *out, const char *prefix, const char *rest)
{
    VhText text = {0};
    vh_text_printf(&text, "%s%s", prefix, rest);
    vh_text_add(out, ",");
    vh_add_csv_field(out, vh_text_string(&text));
    out->failed |= text.failed;
    vh_text_free(&text);
}

static void add_names(VhText *out, const Row *row)
{
    const char *const words[] = {row->encode.name, row->reference->name, group_of(row),
                                 row_status(row)};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        vh_add_csv_field(out, words[i]);
        vh_text_add(out, ",");
    }
}

static void add_errors(VhText *out, const Row *row)
{
    VhText errors = {0};
    row_join_errors(&errors, row, "; ");
    vh_text_add(out, ",");
    vh_add_csv_field(out, vh_text_string(&errors));
    vh_text_free(&errors);
}

/* The title if `row` is NULL. */
static void add_score(VhText *out, const Row *row, const char *key)
{
    if (row)
        add_number(out, row_has_scores(row) ? row_score(row, key) : NAN);
    else
        add_text(out, "", key);
}

static void add_scores(VhText *out, const VhTable *keys, const Row *row)
{
    for (int c = 0; c < keys->n_columns; c++)
        if (keys->columns[c].line >= 0)
            add_score(out, row, keys->keys[c]);
    for (int i = 0; i < keys->aggregates.count; i++)
        if (vh_table_find(keys, keys->aggregates.items[i].name) < 0)
            add_score(out, row, keys->aggregates.items[i].name);
}

/* Those of the row's curve and their means, as more columns, so that the file stays one table. */
static void add_bd_rates(VhText *out, const Groups *g, const Row *row)
{
    if (!g->n_comparisons)
        return;
    const Comparison *c = row && row->comparison >= 0 ? &g->comparisons[row->comparison] : NULL;
    for (int of_mean = 0; of_mean <= !!g->comparisons->mean; of_mean++) {
        for (int k = 0; k < g->n_keys; k++) {
            if (row)
                add_number(out,
                           c ? (of_mean ? &g->comparisons[c->mean] : c)->rates[k].percent : NAN);
            else
                add_text(out, of_mean ? "mean_bd_rate_" : "bd_rate_", g->keys[k]);
        }
    }
}

static void add_encodes(VhText *out, const Outcome *outcome)
{
    const Rows *rows = outcome->rows;
    vh_text_add(out, ROW_TITLES "width,height,frames,kbps");
    add_scores(out, &outcome->options->keys, NULL);
    vh_text_add(out, ",worst_5_percent,worst_frame,on_hull,errors,bytes,bpp");
    add_bd_rates(out, &outcome->groups, NULL);
    vh_text_add(out, "\n");
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        add_names(out, row);
        vh_text_printf(out, "%d,%d,%" PRId64, row->encode.info.width, row->encode.info.height,
                       row->n_frames);
        add_number(out, row_kbps(row));
        add_scores(out, &outcome->options->keys, row);
        add_number(out, row_has_scores(row) ? row->tail : NAN);
        vh_text_printf(out, row_has_scores(row) ? ",%" PRId64 : ",", row->worst_frame);
        vh_text_add(out, row->on_hull ? ",yes" : ",");
        add_errors(out, row);
        vh_text_printf(out, isnan(row_bytes(row)) ? "," : ",%.0f", row_bytes(row));
        add_number(out, row_bpp(row));
        add_bd_rates(out, &outcome->groups, row);
        vh_text_add(out, "\n");
    }
}

static double number_in(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

/* An encode that was not scored keeps one row, for its errors. */
static void add_segments(VhText *out, const Outcome *outcome)
{
    const Rows *rows = outcome->rows;
    const VhTable *keys = &outcome->options->keys;
    vh_text_add(out, ROW_TITLES "frameNum,pts_time,frames");
    for (int c = 0; c < keys->n_columns; c++)
        if (keys->columns[c].line >= 0)
            add_text(out, "", keys->keys[c]);
    vh_text_add(out, ",errors\n");
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        const json_t *segments = row_has_scores(row) ? row->segments : NULL;
        for (size_t i = 0; !i || i < json_array_size(segments); i++) {
            const json_t *segment = json_array_get(segments, i);
            add_names(out, row);
            if (segment)
                vh_text_printf(out, "%.0f", number_in(segment, "frameNum"));
            add_number(out, number_in(segment, "pts_time"));
            vh_text_printf(out, segment ? ",%.0f" : ",", number_in(segment, "frames"));
            for (int c = 0; c < keys->n_columns; c++)
                if (keys->columns[c].line >= 0)
                    add_number(out, number_in(json_object_get(segment, "scores"), keys->keys[c]));
            add_errors(out, row);
            vh_text_add(out, "\n");
        }
    }
}

static void add_summary(VhText *out, const Outcome *outcome)
{
    (has_segments(outcome->options->segmenting) ? add_segments : add_encodes)(out, outcome);
}

static void add_comparisons(VhText *out, const Outcome *outcome)
{
    const Groups *g = &outcome->groups;
    VhText reasons = {0};
    vh_text_add(out, "reference,group,anchor");
    for (int k = 0; k < g->n_keys; k++)
        add_text(out, "", g->keys[k]);
    vh_text_add(out, ",reasons\n");
    for (const Comparison *c = g->comparisons; c && c < g->comparisons + g->n_comparisons; c++) {
        vh_add_csv_field(out, c->reference ? c->reference->name : "mean");
        add_text(out, "", c->group);
        add_text(out, "", c->anchor);
        vh_text_clear(&reasons);
        for (int k = 0; k < g->n_keys; k++) {
            add_number(out, c->rates[k].percent);
            if (c->rates[k].reason)
                vh_text_printf(&reasons, "%s%s: ", reasons.length ? "; " : "", g->keys[k]);
            add_reason(&reasons, &c->rates[k]);
        }
        add_text(out, "", vh_text_string(&reasons));
        vh_text_add(out, "\n");
    }
    out->failed |= reasons.failed;
    vh_text_free(&reasons);
}

static bool is_summary(const char *head)
{
    return !strncmp(head, ROW_TITLES "width,", strlen(ROW_TITLES "width,")) ||
           !strncmp(head, ROW_TITLES "frameNum,", strlen(ROW_TITLES "frameNum,"));
}

static bool is_bd_table(const char *head)
{
    return !strncmp(head, BD_TITLES, strlen(BD_TITLES));
}

const SummaryFormat csv_summary_format = {{VH_REFUSAL("summary"), is_summary}, add_summary};
const SummaryFormat csv_bd_format = {{VH_REFUSAL("table of BD-rates"), is_bd_table},
                                     add_comparisons};
