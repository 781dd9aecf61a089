/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "compute/portable.h"
#include "log/matched.h"
#include "scores/keys.h"
#include "tools/common/argv.h"

#define add_item(items, ...) (vh_text_printf(items, __VA_ARGS__), vh_text_end_item(items))

typedef struct Table {
    Grid grid;
    const Outcome *outcome;
    const char *first_key;
    bool has_stills, has_videos;
} Table;

static void add_number(VhText *cells, int decimals, double number)
{
    add_item(cells, isnan(number) ? "-" : "%.*f", decimals, number);
}

/* Scores near 1, such as SSIM's, differ only in their later digits. */
static void add_score(VhText *cells, double score)
{
    add_number(cells, fabs(score) < 2 ? 5 : 3, score);
}

static void add_names(Table *t, const char *file, const char *reference, const char *group)
{
    add_item(&t->grid.cells, "%s", file);
    if (t->outcome->rows->n_references > 1)
        add_item(&t->grid.cells, "%s", reference);
    if (t->outcome->rows->has_groups)
        add_item(&t->grid.cells, "%s", group);
}

static void add_titles(Table *t)
{
    const ScoreOptions *o = t->outcome->options;
    VhText *cells = &t->grid.cells;
    add_names(t, "file", "reference", "group");
    add_item(cells, "size");
    if (t->has_videos)
        add_item(cells, "kb/s");
    if (t->has_stills)
        argv_add(cells, "bytes", "bpp", NULL);
    add_item(cells, "%s", t->first_key);
    for (int c = 0; c < o->keys.n_columns; c++)
        if (c != o->first_key && is_headline(o, c))
            add_item(cells, "%s", o->keys.keys[c]);
    if (t->has_videos) {
        add_item(cells, "%s %s", t->first_key,
                 vh_sense_of(&o->keys, t->first_key) == VH_HIGH_IS_BAD ? "95%" : "5%");
        add_item(cells, "worst frame");
    }
    if (t->has_videos && has_segments(o->segmenting))
        add_item(cells, "worst segment");
    if (t->has_videos && o->by_content)
        argv_add(cells, "dropped", "repeated", NULL);
    if (t->outcome->groups.has_curves)
        add_item(cells, "hull");
    add_item(cells, "status");
    grid_end_titles(&t->grid);
}

/* A row is the mean of itself. */
static void add_means(Table *t, const Mean *mean)
{
    const ScoreOptions *o = t->outcome->options;
    VhText *cells = &t->grid.cells;
    if (t->has_videos)
        add_number(cells, 1, mean->kbps);
    if (t->has_stills) {
        add_number(cells, 0, mean->bytes);
        add_number(cells, 3, mean->bpp);
    }
    add_score(cells, vh_values_get(&mean->scores, t->first_key, NAN));
    for (int c = 0; c < o->keys.n_columns; c++)
        if (c != o->first_key && is_headline(o, c))
            add_score(cells, vh_values_get(&mean->scores, o->keys.keys[c], NAN));
}

static void add_worst_segment(Table *t, const Row *row)
{
    const int sign =
        vh_sense_of(&t->outcome->options->keys, t->first_key) == VH_HIGH_IS_BAD ? -1 : 1;
    double worst = NAN, time = NAN;
    for (size_t i = 0; i < json_array_size(row->segments); i++) {
        const json_t *segment = json_array_get(row->segments, i);
        const json_t *score = json_object_get(json_object_get(segment, "scores"), t->first_key);
        if (json_is_number(score) && !(sign * json_number_value(score) >= sign * worst)) {
            worst = json_number_value(score);
            time = json_number_value(json_object_get(segment, "pts_time"));
        }
    }
    add_item(&t->grid.cells, isnan(worst) ? "-" : "%.2f s (%.*f)", time, fabs(worst) < 2 ? 4 : 2,
             worst);
}

/* The columns that need several frames. */
static void add_frame_cells(Table *t, const Row *row)
{
    const ScoreOptions *o = t->outcome->options;
    VhText *cells = &t->grid.cells;
    add_score(cells, row->tail);
    add_item(cells, isnan(row->worst_score) ? "-" : "%" PRId64 " (%.*f)", row->worst_frame,
             fabs(row->worst_score) < 2 ? 4 : 2, row->worst_score);
    if (has_segments(o->segmenting))
        add_worst_segment(t, row);
    if (o->by_content) {
        add_number(cells, 0, row_score(row, VH_DROPPED));
        add_number(cells, 0, row_score(row, VH_REPEATED));
    }
}

static bool shows_scores(const Row *row)
{
    return row_has_scores(row) && row->doubt != VH_FAILS_THE_RUN;
}

static const Row no_scores = {.tail = NAN, .worst_score = NAN};

static void add_row(Table *t, const Row *row)
{
    VhText *cells = &t->grid.cells;
    const Row *scored = shows_scores(row) ? row : &no_scores;
    add_names(t, row->encode.name, row->reference->name, group_of(row));
    add_item(cells, row->encode.info.width ? "%dx%d" : "-", row->encode.info.width,
             row->encode.info.height);
    add_means(t, &(Mean){.kbps = row_kbps(row),
                         .bytes = row_bytes(row),
                         .bpp = row_bpp(row),
                         .scores = scored->scores});
    if (t->has_videos)
        add_frame_cells(t, row_is_still(row) ? &no_scores : scored);
    if (t->outcome->groups.has_curves)
        add_item(cells, "%s", row->on_hull ? "*" : "");
    add_item(cells, "%s", row->state == ROW_SCORED && row->doubt ? "in doubt" : row_status(row));
}

static void add_mean_row(Table *t, const Mean *mean)
{
    VhText *cells = &t->grid.cells;
    add_names(t, "mean", "", mean->group);
    add_item(cells, "-");
    add_means(t, mean);
    if (t->has_videos)
        add_frame_cells(t, &no_scores);
    if (t->outcome->groups.has_curves)
        vh_text_end_item(cells);
    add_item(cells, "%d of %d", mean->n_scored, mean->n_rows);
}

static void add_encodes(VhText *out, const Outcome *outcome, const GridStyle *style)
{
    const Rows *rows = outcome->rows;
    Table t = {
        .grid = {.n_words = 1 + (rows->n_references > 1) + rows->has_groups, .ends_in_word = true},
        .outcome = outcome,
        .first_key = outcome->options->keys.keys[outcome->options->first_key]};
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        t.has_stills |= row_is_still(row);
        t.has_videos |= !row_is_still(row) && row->encode.info.width;
    }
    t.has_videos |= !t.has_stills;
    add_titles(&t);
    for (int i = 0; i < rows->count; i++)
        add_row(&t, &rows->items[i]);
    for (int i = 0; rows->has_groups && i < outcome->groups.n_means; i++)
        add_mean_row(&t, &outcome->groups.means[i]);
    style->add_grid(out, &t.grid);
    vh_text_free(&t.grid.cells);
}

static void add_lines(VhText *out, VhText *lines, const GridStyle *style)
{
    vh_text_add(out, lines->length ? "\n" : "");
    for (const char *line = NULL; (line = vh_text_next_item(lines, line));)
        style->add_line(out, line);
    out->failed |= lines->failed;
    vh_text_free(lines);
}

/* Keys in a row that have the same reason share a line. */
static void add_reasons(VhText *lines, const Outcome *outcome, const Comparison *c)
{
    const Groups *g = &outcome->groups;
    for (int k = 0, end = 1; k < g->n_keys; k = end++) {
        const BdRate *rate = &c->rates[k];
        if (!rate->reason)
            continue;
        vh_text_printf(lines, "No BD-rate of %s against %s", c->group, c->anchor);
        if (outcome->rows->n_references > 1)
            vh_text_printf(lines, " on %s", c->reference->name);
        vh_text_printf(lines, " for %s", g->keys[k]);
        for (; end < g->n_keys && c->rates[end].reason == rate->reason &&
               c->rates[end].culprit == rate->culprit;
             end++)
            vh_text_printf(lines, ", %s", g->keys[end]);
        vh_text_add(lines, ": ");
        add_reason(lines, rate);
        vh_text_end_item(lines);
    }
}

void add_bd_table(VhText *out, const Outcome *outcome, const GridStyle *style)
{
    const Groups *g = &outcome->groups;
    Grid grid = {.n_words = 3};
    VhText lines = {0};
    argv_add(&grid.cells, "BD-rate on", "group", "anchor", NULL);
    for (int k = 0; k < g->n_keys; k++) {
        const char *weights = weights_of(outcome->options, g->keys[k]);
        add_item(&grid.cells, weights ? "%s %s" : "%s", g->keys[k], weights);
    }
    grid_end_titles(&grid);
    for (const Comparison *c = g->comparisons; c && c < g->comparisons + g->n_comparisons; c++) {
        argv_add(&grid.cells, c->reference ? c->reference->name : "mean", c->group, c->anchor,
                 NULL);
        for (int k = 0; k < g->n_keys; k++)
            add_item(&grid.cells, c->rates[k].reason ? "-" : "%+.2f%%", c->rates[k].percent);
        if (c->reference)
            add_reasons(&lines, outcome, c);
    }
    style->add_grid(out, &grid);
    add_lines(out, &lines, style);
    vh_text_free(&grid.cells);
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

static bool all_have_models(const Rows *rows, const json_t *models)
{
    for (const Row *row = rows->items; row < rows->items + rows->count; row++)
        if (shows_scores(row) && !json_equal(row->models, models))
            return false;
    return true;
}

/* Those that were chosen for the video. Where all rows have the same, one line names them. */
static void add_models(VhText *lines, const Rows *rows)
{
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        const bool is_common = row->models && all_have_models(rows, row->models);
        const char *key;
        json_t *version;
        json_object_foreach(shows_scores(row) ? row->models : NULL, key, version)
        {
            add_item(lines, "%s%s%s is the model %s, which was chosen for the video",
                     is_common ? "" : row->encode.name, is_common ? "" : ": ", key,
                     json_string_value(version));
        }
        if (is_common && shows_scores(row))
            return;
    }
}

static void add_remarks(VhText *lines, const Outcome *outcome)
{
    const Row *rows = outcome->rows->items, *end = rows + outcome->rows->count;
    VhWarnings advice = {0};
    add_models(lines, outcome->rows);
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

void add_tables(VhText *out, const Outcome *outcome, const GridStyle *style)
{
    VhText lines = {0};
    add_encodes(out, outcome, style);
    if (outcome->groups.n_comparisons) {
        vh_text_add(out, "\n");
        add_bd_table(out, outcome, style);
    }
    add_remarks(&lines, outcome);
    add_lines(out, &lines, style);
}
