/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/segments.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/option_syntax.h"
#include "log/number.h"
#include "scores/clip_score.h"
#include "scores/scenes.h"
#include "tools/common/console.h"

#define GATE_SUFFIX "@segment"

/* Matroska rounds times to milliseconds. */
#define TIME_ROUNDING 0.001

int segments_parse(Segmenting *how, const char *text)
{
    *how = (Segmenting){.by_scene = !strcmp(text, "scenes")};
    if (how->by_scene ||
        (vh_parse_number(text, &how->seconds) && isfinite(how->seconds) && how->seconds > 0))
        return EXIT_SUCCESS;
    return usage_error("score", "--segments takes a number of seconds above 0, or scenes, not '%s'",
                       text);
}

static bool cut_suffix(char *key)
{
    char *at = strrchr(key, '@');
    if (!at || strcmp(at, GATE_SUFFIX) != 0)
        return false;
    *at = '\0';
    return true;
}

static void add_gate_text(VhText *list, const VhGate *gate)
{
    vh_text_add(list, list->length ? "|" : "");
    for (const char *c = gate->key; *c; c++)
        vh_text_printf(list, strchr("\\':= \t\r\n", *c) ? "\\%c" : "%c", *c);
    vh_text_printf(list, "=%s", gate->limit_text);
}

int segment_gates_take(VhGates *gates, VhText *below, VhText *above)
{
    const int first = gates->count;
    const VhPooling unused = {0};
    if (vh_gates_parse(gates, below->data, above->data, &unused, &console) < 0)
        return -EINVAL;
    VhText others[2] = {0};
    const int end = gates->count;
    gates->count = first;
    for (int i = first; i < end; i++) {
        const VhGate gate = gates->items[i];
        if (cut_suffix(gate.key)) {
            gates->items[gates->count++] = gate;
            continue;
        }
        add_gate_text(&others[gate.is_ceiling], &gate);
        free(gate.key);
        free(gate.limit_text);
    }
    vh_text_free(below);
    vh_text_free(above);
    *below = others[0];
    *above = others[1];
    return below->failed || above->failed ? vh_out_of_memory(&console) : 0;
}

int segments_check(Segmenting how, const VhGates *gates, const VhTable *keys,
                   const char *n_subsample)
{
    double number;
    if (how.by_scene && n_subsample && vh_parse_number(n_subsample, &number) && number > 1)
        return vh_fail(&console, -EINVAL,
                       "--segments scenes needs every frame, and n_subsample skips some");
    for (int i = 0; i < gates->count; i++) {
        const char *key = gates->items[i].key;
        if (!has_segments(how))
            return vh_fail(&console, -EINVAL,
                           "%s" GATE_SUFFIX " needs --segments SECONDS or --segments scenes", key);
        if (vh_table_find(keys, key) < 0 && vh_values_find(&keys->aggregates, key))
            return vh_fail(&console, -EINVAL,
                           "%s is one score for the whole video, so it has no segments", key);
        if (vh_pool_key(&gates->items[i].pooling, keys, key, &number, &console) < 0)
            return -EINVAL;
    }
    return 0;
}

const char *segments_missing_feature(Segmenting how, const VhTable *keys)
{
    return how.by_scene && vh_table_find(keys, VH_SCENE_KEY) < 0 ? "name=" VH_SCENE_METRIC : NULL;
}

/* Starts with `how` and `table`, and zeros. */
typedef struct Segment {
    Segmenting how;
    const VhTable *table;
    int64_t first, end; /* rows */
    double elapsed,
        step; /* the time from the first row to `end`, and to `end` from the row before */
} Segment;

/* Where the clock jumps back, as in joined transport streams, the frames keep their pace. */
static void end_by_time(Segment *s)
{
    const VhTable *table = s->table;
    while (++s->end < table->n_rows) {
        const double step =
            vh_table_row(table, s->end)->time - vh_table_row(table, s->end - 1)->time;
        const double before =
            floor((s->elapsed + fmin(TIME_ROUNDING, s->step / 4)) / s->how.seconds);
        s->step = step > 0 ? step : s->step;
        s->elapsed += s->step;
        if (s->elapsed + fmin(TIME_ROUNDING, s->step / 4) >= (before + 1) * s->how.seconds)
            break;
    }
}

/* False after the last. */
static bool next_segment(Segment *s)
{
    s->first = s->end;
    if (s->first == s->table->n_rows)
        return false;
    if (s->how.by_scene)
        s->end = vh_end_of_scene(s->table, s->first);
    else
        end_by_time(s);
    return true;
}

/* What a run on these frames alone would give. `has_nan` tells of one that pooling may pass over.
 */
static int pool_segment(const Segment *s, int column, const VhPooling *pooling, double *score,
                        bool *has_nan)
{
    VhTable part = {0};
    int status = vh_table_add_column(&part, s->table->keys[column]);
    for (int64_t i = s->first; i < s->end && status == 0; i++) {
        VhRow *row = vh_table_next_row(&part, i);
        if (!row) {
            status = -ENOMEM;
            break;
        }
        row->scores[0] = vh_table_score(s->table, i, column);
        vh_table_commit_row(&part);
    }
    *has_nan = status == 0 && part.columns[0].sums.n_nans;
    if (status == 0 && vh_values_find(&s->table->aggregates, part.keys[0]))
        *score = vh_clip_score(&part, 0);
    else if (status == 0)
        status = vh_pool(&part, 0, VH_SKIP_IDENTICAL, pooling, 1, score);
    vh_table_free(&part);
    return status;
}

static json_t *number_or_null(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *scores_of(const Segment *s, const VhTable *keys, const VhPooling *pooling)
{
    json_t *scores = json_object();
    for (int c = 0; scores && c < keys->n_columns; c++) {
        const int column = keys->columns[c].line < 0 ? -1 : vh_table_find(s->table, keys->keys[c]);
        double score = NAN;
        bool has_nan;
        if (column >= 0 &&
            (pool_segment(s, column, pooling, &score, &has_nan) < 0 ||
             json_object_set_new_nocheck(scores, keys->keys[c], number_or_null(score)) < 0)) {
            json_decref(scores);
            return NULL;
        }
    }
    return scores;
}

json_t *segments_list(Segmenting how, const VhTable *table, const VhTable *keys,
                      const VhPooling *pooling)
{
    json_t *list = json_array();
    for (Segment s = {.how = how, .table = table}; list && next_segment(&s);) {
        const VhRow *first = vh_table_row(table, s.first);
        json_t *item =
            json_pack("{sIsosIso}", "frameNum", (json_int_t)first->frame, "pts_time",
                      number_or_null(first->time), "frames", (json_int_t)(s.end - s.first),
                      "scores", scores_of(&s, keys, pooling));
        if (json_array_append_new(list, item) < 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

typedef struct Verdict {
    Segment worst;
    double score;
    int64_t number; /* of the worst, from 1 */
    int64_t n_missed, count;
} Verdict;

static void describe_miss(VhText *text, const VhGate *gate, const Verdict *v)
{
    char number[VH_NUMBER_SIZE];
    const VhRow *first = vh_table_row(v->worst.table, v->worst.first);
    const char *noun = v->worst.how.by_scene ? "scene" : "segment";
    vh_text_printf(text, "%s: %s is %s in %s %" PRId64 " (frames %" PRId64 " to %" PRId64,
                   vh_gate_option(gate->is_ceiling), gate->key,
                   vh_gate_score(number, gate, v->score), noun, v->number, first->frame,
                   vh_table_row(v->worst.table, v->worst.end - 1)->frame);
    if (isfinite(first->time))
        vh_text_printf(text, ", at %s s", vh_format_short(number, first->time));
    vh_text_printf(text, "), and the limit is %s; %ss that miss it: %" PRId64 " of %" PRId64,
                   gate->limit_text, noun, v->n_missed, v->count);
}

static int judge(Segmenting how, const VhGate *gate, const VhTable *table, const VhPooling *pooling,
                 VhText *missed)
{
    const int column = vh_table_find(table, gate->key);
    if (column < 0) {
        vh_text_printf(missed, "%s: this video has no %s", vh_gate_option(gate->is_ceiling),
                       gate->key);
        vh_text_end_item(missed);
        return 0;
    }
    Verdict v = {0};
    for (Segment s = {.how = how, .table = table}; next_segment(&s);) {
        double score = NAN;
        bool has_nan;
        if (pool_segment(&s, column, pooling, &score, &has_nan) < 0)
            return -ENOMEM;
        score = has_nan ? NAN : score;
        v.count++;
        if (vh_gate_passes(gate, score))
            continue;
        if (!v.n_missed++ || isnan(score) || (gate->is_ceiling ? score > v.score : score < v.score))
            v = (Verdict){s, score, v.count, v.n_missed, v.count};
    }
    if (v.n_missed) {
        describe_miss(missed, gate, &v);
        vh_text_end_item(missed);
    }
    return 0;
}

int segment_gates_judge(Segmenting how, const VhGates *gates, const VhTable *table,
                        const VhPooling *pooling, VhText *missed)
{
    int status = 0;
    for (int i = 0; i < gates->count && status == 0; i++)
        status = judge(how, &gates->items[i], table, pooling, missed);
    return missed->failed ? -ENOMEM : status;
}
