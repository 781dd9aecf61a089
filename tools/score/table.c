/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/table.h"

#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "compute/portable.h"
#include "log/escape.h"
#include "log/matched.h"
#include "scores/keys.h"

#define add_item(items, ...) (vh_text_printf(items, __VA_ARGS__), vh_text_end_item(items))

/* Scores near 1, such as SSIM's, differ only in their later digits. */
static void add_score(VhText *cells, double score)
{
    if (isnan(score))
        add_item(cells, "-");
    else
        add_item(cells, "%.*f", fabs(score) < 2 ? 5 : 3, score);
}

static void add_titles(VhText *cells, const Outcome *outcome)
{
    const ScoreOptions *o = outcome->options;
    const char *first = o->keys.keys[o->first_key];
    add_item(cells, "size");
    add_item(cells, "kb/s");
    add_item(cells, "%s", first);
    for (int c = 0; c < o->keys.n_columns; c++)
        if (c != o->first_key && is_headline(o, c))
            add_item(cells, "%s", o->keys.keys[c]);
    add_item(cells, "%s %s", first,
             vh_sense_of(&o->keys, o->keys.keys[o->first_key]) == VH_HIGH_IS_BAD ? "95%" : "5%");
    add_item(cells, "worst frame");
    if (o->by_content) {
        add_item(cells, "dropped");
        add_item(cells, "repeated");
    }
    if (outcome->rows->has_groups)
        add_item(cells, "hull");
    add_item(cells, "status");
}

static void add_numbers(VhText *cells, const Outcome *outcome, const Row *row)
{
    const ScoreOptions *o = outcome->options;
    const Row *scored = row_has_scores(row) && row->doubt != VH_FAILS_THE_RUN
                            ? row
                            : &(Row){.tail = NAN, .worst_score = NAN};
    add_item(cells, row->encode.info.width ? "%dx%d" : "-", row->encode.info.width,
             row->encode.info.height);
    add_item(cells, isnan(row->kbps) ? "-" : "%.1f", row->kbps);
    add_score(cells, row_score(scored, o->keys.keys[o->first_key]));
    for (int c = 0; c < o->keys.n_columns; c++)
        if (c != o->first_key && is_headline(o, c))
            add_score(cells, row_score(scored, o->keys.keys[c]));
    add_score(cells, scored->tail);
    add_item(cells, isnan(scored->worst_score) ? "-" : "%" PRId64 " (%.*f)", scored->worst_frame,
             fabs(scored->worst_score) < 2 ? 4 : 2, scored->worst_score);
    for (const char *const *key = (const char *[]){VH_DROPPED, VH_REPEATED, NULL};
         o->by_content && *key; key++)
        add_item(cells, isnan(row_score(scored, *key)) ? "-" : "%.0f", row_score(scored, *key));
    if (outcome->rows->has_groups)
        add_item(cells, "%s", row->on_hull ? "*" : "");
    add_item(cells, "%s", row->state == ROW_SCORED && row->doubt ? "in doubt" : row_status(row));
}

int add_cells(VhText *cells, const Outcome *outcome, const Row *row)
{
    const bool has_references = outcome->rows->n_references > 1,
               has_groups = outcome->rows->has_groups;
    add_item(cells, "%s", row ? row->encode.name : "file");
    if (has_references)
        add_item(cells, "%s", row ? row->reference->name : "reference");
    if (has_groups)
        add_item(cells, "%s", row ? group_of(row) : "group");
    if (row)
        add_numbers(cells, outcome, row);
    else
        add_titles(cells, outcome);
    return 1 + has_references + has_groups;
}

static void add_comparisons(VhText *lines, const Outcome *outcome)
{
    const Comparison *items = outcome->comparisons.items;
    for (int i = 0; i < outcome->comparisons.count; i++) {
        const Comparison *c = &items[i];
        if (c->key == items->key) {
            vh_text_printf(lines, "BD-rate of %s against %s", c->group, c->anchor);
            if (outcome->rows->n_references > 1)
                vh_text_printf(lines, " on %s", c->reference->name);
        }
        vh_text_printf(lines, "%s %s%s ", c->key == items->key ? ":" : ";", c->key,
                       c->reason ? " none, as" : "");
        describe_comparison(lines, c);
        if (i + 1 == outcome->comparisons.count || c[1].key == items->key)
            vh_text_end_item(lines);
    }
}

static void add_match(VhText *lines, const Row *row)
{
    enum { MOST_EVENTS = 20 };
    const size_t n_events = json_array_size(row->events);
    if (row->match) {
        vh_text_printf(lines, "%s: matched: ", row->encode.name);
        vh_describe_match(lines, row->match);
        vh_text_end_item(lines);
    }
    /* Its doubt names so many. */
    for (size_t i = 0; i < VH_MIN(n_events, MOST_EVENTS) && n_events > VH_EVENTS_NAMED; i++) {
        vh_text_printf(lines, "%s: ", row->encode.name);
        vh_describe_event(lines, json_array_get(row->events, i));
        vh_text_end_item(lines);
    }
    if (n_events > MOST_EVENTS)
        add_item(lines, "%s: %zu more events, which --summary and --logs list", row->encode.name,
                 n_events - MOST_EVENTS);
}

static void add_problems(VhText *lines, const Outcome *outcome, const Row *row)
{
    for (const char *error = NULL; (error = vh_text_next_item(&row->errors, error));)
        add_item(lines, "%s: %s", row->encode.name, error);
    for (const VhWarning *w = row->warnings.items;
         row->state == ROW_SCORED && w && w < row->warnings.items + row->warnings.count; w++)
        if (vh_is_doubt(w) && is_allowed(outcome->options, w->code))
            add_item(lines, "%s: in doubt (%s, allowed): %s", row->encode.name, w->code, w->text);
}

void add_remarks(VhText *lines, const Outcome *outcome)
{
    const Row *rows = outcome->rows->items, *end = rows + outcome->rows->count;
    VhWarnings advice = {0};
    add_comparisons(lines, outcome);
    for (const Row *row = rows; row < end; row++) {
        if (row_has_scores(row))
            add_match(lines, row);
        add_problems(lines, outcome, row);
        for (int i = 0; i < row->warnings.count; i++)
            if (!vh_is_doubt(&row->warnings.items[i]))
                vh_warnings_add(&advice, VH_ADVICE, row->warnings.items[i].text);
    }
    for (int i = 0; i < advice.count; i++)
        add_item(lines, "Advice: %s", advice.items[i].text);
    vh_warnings_free(&advice);
}

/* A name must not be able to move the cursor. Returns the columns that it takes. */
static int add_printable(VhText *out, const char *text)
{
    VhText mended = {0};
    int width = 0;
    vh_add_utf8(&mended, text);
    mbstate_t state = {0};
    for (const char *c = vh_text_string(&mended); *c;) {
        wchar_t character;
        size_t length = mbrtowc(&character, c, MB_LEN_MAX, &state);
        const int columns = length <= MB_LEN_MAX ? wcwidth(character) : -1;
        length = length <= MB_LEN_MAX ? length : 1;
        if (columns < 0)
            vh_text_add(out, "?");
        else
            vh_text_append(out, c, length);
        width += columns < 0 ? 1 : columns;
        c += length;
    }
    vh_text_free(&mended);
    return width;
}

/* With no `out`, it only widens the columns. */
static void lay_out_row(VhText *out, const Outcome *outcome, const Row *row, int *widths)
{
    VhText cells = {0}, cell = {0};
    const int n_words = add_cells(&cells, outcome, row);
    int column = 0;
    for (const char *text = NULL; (text = vh_text_next_item(&cells, text)); column++) {
        vh_text_clear(&cell);
        const int width = add_printable(&cell, text);
        const int gap = vh_text_next_item(&cells, text) ? VH_MAX(widths[column] - width, 0) : 0;
        widths[column] = VH_MAX(widths[column], width);
        if (out)
            vh_text_printf(out, "%*s%s%*s", (column ? 2 : 0) + (column < n_words ? 0 : gap), "",
                           vh_text_string(&cell), column < n_words ? gap : 0, "");
    }
    if (out)
        vh_text_add(out, "\n");
    vh_text_free(&cells);
    vh_text_free(&cell);
}

void add_plain_table(VhText *out, const Outcome *outcome)
{
    enum { OTHER_COLUMNS = 16 };
    int *widths = calloc(outcome->options->keys.n_columns + OTHER_COLUMNS, sizeof *widths);
    VhText lines = {0};
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    for (int pass = 0; widths && pass < 2; pass++)
        for (int i = -1; i < outcome->rows->count; i++)
            lay_out_row(pass ? out : NULL, outcome, i < 0 ? NULL : &outcome->rows->items[i],
                        widths);
    add_remarks(&lines, outcome);
    vh_text_add(out, lines.length ? "\n" : "");
    for (const char *line = NULL; (line = vh_text_next_item(&lines, line));) {
        add_printable(out, line);
        vh_text_add(out, "\n");
    }
    out->failed |= !widths || lines.failed;
    vh_text_free(&lines);
    free(widths);
}
