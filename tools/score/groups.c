/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scores/curves.h"
#include "scores/keys.h"
#include "tools/common/argv.h"
#include "tools/common/console.h"

#define PSNR_YUV "psnr_yuv"
#define APSNR_YUV "apsnr_yuv"

/* A row, with the numbers of its reference and its group in the order in which they first come. */
typedef struct Member {
    Row *row;
    int reference, group;
} Member;

/* The encodes of one reference and group. */
typedef struct Curve {
    const Member *members;
    int count;
} Curve;

typedef struct Work {
    const ScoreOptions *options;
    Groups *groups;
    Member *members;
    int count;
    VhEncode *encodes; /* room for a curve */
    VhPoint *points;   /* room for two */
} Work;

static bool counts(const Row *row)
{
    return row->state == ROW_SCORED && row->doubt != VH_FAILS_THE_RUN;
}

const char *weights_of(const ScoreOptions *o, const char *key)
{
    if (!strcmp(key, PSNR_YUV))
        return o->preset && !strncmp(o->preset, "aom_ctc", strlen("aom_ctc")) ? "14:1:1" : "6:1:1";
    return strcmp(key, APSNR_YUV) ? NULL : "4:1:1";
}

/* The test conditions weigh PSNR in decibels, and APSNR as squared errors. */
static double quality_of(const ScoreOptions *o, const Row *row, const char *key)
{
    const char *weights = weights_of(o, key);
    const double luma = weights ? vh_strtod(weights, NULL) : 0;
    if (!counts(row))
        return NAN;
    if (!weights)
        return (vh_sense_of(&o->keys, key) == VH_HIGH_IS_BAD ? -1 : 1) * row_score(row, key);
    if (!strcmp(key, PSNR_YUV))
        return (luma * row_score(row, "psnr_y") + row_score(row, "psnr_cb") +
                row_score(row, "psnr_cr")) /
               (luma + 2);
    return -10 * log10((luma * exp10(row_score(row, "apsnr_y") / -10) +
                        exp10(row_score(row, "apsnr_cb") / -10) +
                        exp10(row_score(row, "apsnr_cr") / -10)) /
                       (luma + 2));
}

/* A still's rate is its size. */
static int gather_points(const Work *w, Curve curve, const char *key, VhPoint *points)
{
    for (int i = 0; i < curve.count; i++) {
        const Row *row = curve.members[i].row;
        w->encodes[i] = (VhEncode){"", "", row_is_still(row) ? row_bytes(row) : row->kbps,
                                   quality_of(w->options, row, key)};
    }
    return vh_gather_curve(w->encodes, curve.count, 0, points);
}

/* The curves of several sizes cross, so their hull stands for them, as in adaptive streaming. */
static const char *fault_of(Curve curve, bool is_vmaf, VhPoint *points, int *count)
{
    bool has_sizes = false;
    for (int i = 1; i < *count; i++) {
        const MediaInfo *a = &curve.members[points->id].row->encode.info,
                        *b = &curve.members[points[i].id].row->encode.info;
        has_sizes |= a->width != b->width || a->height != b->height;
    }
    const int n_saturated = is_vmaf ? *count - vh_drop_saturated(points, *count) : 0;
    *count -= n_saturated;
    if (has_sizes)
        *count = vh_keep_hull(points, *count);
    if (*count + n_saturated < VH_LEAST_POINTS)
        return has_sizes ? "has too few points on its hull (4 are needed)"
                         : "has too few points (4 are needed)";
    if (*count < 2)
        return "is saturated from its first point on";
    return vh_curve_rises(points, *count) ? NULL : "does not rise in quality with its rate";
}

/* `curves` are the anchor's and the group's. */
static BdRate compare(const Work *w, const Curve curves[2], const char *key)
{
    const int column = vh_table_find(&w->options->keys, key);
    const bool is_vmaf = column >= 0 && w->options->keys.columns[column].is_model;
    VhPoint *const points[2] = {w->points, w->points + w->count};
    int n_points[2];
    for (int i = 0; i < 2; i++) {
        n_points[i] = gather_points(w, curves[i], key, points[i]);
        const char *reason = fault_of(curves[i], is_vmaf, points[i], &n_points[i]);
        if (reason)
            return (BdRate){NAN, reason, group_of(curves[i].members->row)};
    }
    const double percent = vh_bd_rate(points[0], n_points[0], points[1], n_points[1]);
    return (BdRate){percent, isnan(percent) ? "the curves do not overlap in quality" : NULL, NULL};
}

/* There is room for it. NULL if memory is short. */
static Comparison *add_comparison(Groups *g, const Video *reference, const char *group,
                                  const char *anchor)
{
    Comparison *c = &g->comparisons[g->n_comparisons++];
    *c = (Comparison){reference, group, anchor, calloc(g->n_keys, sizeof *c->rates), 0};
    return c->rates ? c : NULL;
}

static int compare_curves(const Work *w)
{
    Groups *g = w->groups;
    Curve anchor = {0};
    for (const Member *first = w->members, *end; first < w->members + w->count; first = end) {
        for (end = first; end < w->members + w->count && end->reference == first->reference &&
                          end->group == first->group;)
            end++;
        const Curve curve = {first, (int)(end - first)};
        const int n_points = gather_points(w, curve, g->keys[0], w->points);
        for (int i = vh_keep_hull(w->points, n_points) - 1; i >= 0; i--)
            first[w->points[i].id].row->on_hull = true;
        if (!anchor.count || anchor.members->reference != first->reference) {
            anchor = curve;
        } else if (g->has_curves) {
            Comparison *c = add_comparison(g, first->row->reference, group_of(first->row),
                                           group_of(anchor.members->row));
            if (!c)
                return -ENOMEM;
            for (int k = 0; k < g->n_keys; k++)
                c->rates[k] = compare(w, (Curve[]){anchor, curve}, g->keys[k]);
            for (const Member *m = first; m < end; m++)
                m->row->comparison = (int)(c - g->comparisons);
        }
    }
    return 0;
}

/* A mean over only some of the references could not be set beside the others. */
static int add_mean_rates(Groups *g)
{
    const int count = g->n_comparisons;
    for (const Comparison *first = g->comparisons; first < g->comparisons + count; first++) {
        if (first->mean)
            continue;
        Comparison *mean = add_comparison(g, NULL, first->group, first->anchor);
        if (!mean)
            return -ENOMEM;
        int n_references = 0;
        for (Comparison *c = g->comparisons; c < g->comparisons + count; c++) {
            if (strcmp(c->group, mean->group) != 0 || strcmp(c->anchor, mean->anchor) != 0)
                continue;
            c->mean = (int)(mean - g->comparisons);
            n_references++;
            for (int k = 0; k < g->n_keys; k++)
                mean->rates[k].percent += c->rates[k].percent;
        }
        for (BdRate *rate = mean->rates; rate < mean->rates + g->n_keys; rate++) {
            rate->percent /= n_references;
            rate->reason = isnan(rate->percent) ? "some reference has no BD-rate" : NULL;
        }
    }
    return 0;
}

static void offer_key(const Work *w, const char *key)
{
    const ScoreOptions *o = w->options;
    Groups *g = w->groups;
    bool is_wanted = false;
    for (int i = 0; i < w->count && !is_wanted; i++)
        is_wanted = !isnan(quality_of(o, w->members[i].row, key));
    for (int k = 0; k < g->n_keys; k++)
        is_wanted &= strcmp(g->keys[k], key) != 0;
    if (is_wanted && vh_sense_of(&o->keys, key) != VH_NOT_A_QUALITY &&
        strcmp(key, VH_DROPPED) != 0 && strcmp(key, VH_REPEATED) != 0)
        g->keys[g->n_keys++] = key;
}

static bool is_chroma(const char *key)
{
    const char *ending = strrchr(key, '_');
    return ending && strstr(key, "psnr") && is_listed("_cb,_cr,_u,_v", ending, strlen(ending));
}

static void choose_keys(const Work *w)
{
    const VhTable *table = &w->options->keys;
    w->groups->keys[w->groups->n_keys++] = table->keys[w->options->first_key];
    for (int c = 0; c < table->n_columns; c++) {
        if (is_headline(w->options, c) || is_chroma(table->keys[c]))
            offer_key(w, table->keys[c]);
        if (!strcmp(table->keys[c], "psnr_cr"))
            offer_key(w, PSNR_YUV);
    }
    for (int i = 0; i < table->aggregates.count; i++)
        offer_key(w, table->aggregates.items[i].name);
    offer_key(w, APSNR_YUV);
}

static int add_to_mean(Mean *mean, const Row *row)
{
    mean->group = group_of(row);
    mean->n_rows++;
    if (!counts(row))
        return 0;
    for (int i = 0; !mean->n_scored && i < row->scores.count; i++)
        if (vh_values_set(&mean->scores, row->scores.items[i].name, 0) < 0)
            return -ENOMEM;
    mean->n_scored++;
    mean->kbps += row_kbps(row);
    mean->bytes += row_bytes(row);
    mean->bpp += row_bpp(row);
    for (int i = 0; i < mean->scores.count; i++)
        mean->scores.items[i].value += row_score(row, mean->scores.items[i].name);
    return 0;
}

static int take_means(const Work *w)
{
    Groups *g = w->groups;
    for (const Member *m = w->members; m < w->members + w->count; m++)
        if (add_to_mean(&g->means[m->group], m->row) < 0)
            return -ENOMEM;
    for (Mean *mean = g->means; mean < g->means + g->n_means; mean++) {
        const double count = mean->n_scored ? (double)mean->n_scored : NAN;
        mean->kbps /= count;
        mean->bytes /= count;
        mean->bpp /= count;
        for (int i = 0; i < mean->scores.count; i++)
            mean->scores.items[i].value /= count;
    }
    return 0;
}

/* Counts from 0 in the order in which the names first come. Negative if memory is short. */
static int number_of(json_t *numbers, const char *name)
{
    const json_int_t next = (json_int_t)json_object_size(numbers);
    if (!json_object_get(numbers, name) &&
        json_object_set_new_nocheck(numbers, name, json_integer(next)))
        return -ENOMEM;
    return (int)json_integer_value(json_object_get(numbers, name));
}

static int by_curve(const void *a, const void *b)
{
    const Member *m = a, *n = b;
    return m->reference != n->reference ? m->reference - n->reference
           : m->group != n->group       ? m->group - n->group
                                        : (int)(m->row - n->row);
}

/* Returns the number of references. */
static int sort_members(const Work *w, Rows *rows)
{
    json_t *references = json_object(), *groups = json_object();
    bool whole = true;
    for (int i = 0; i < rows->count; i++) {
        Row *row = &rows->items[i];
        w->members[i] = (Member){row, number_of(references, row->reference->location.data),
                                 number_of(groups, group_of(row))};
        whole &= w->members[i].reference >= 0 && w->members[i].group >= 0;
    }
    const int n_references = (int)json_object_size(references);
    w->groups->n_means = whole ? (int)json_object_size(groups) : 0;
    json_decref(references);
    json_decref(groups);
    qsort(w->members, w->count, sizeof *w->members, by_curve);
    for (const Member *m = w->members + 1; m < w->members + w->count; m++)
        w->groups->has_curves |=
            rows->has_groups && m->reference == m[-1].reference && m->group == m[-1].group;
    return whole ? n_references : -ENOMEM;
}

int compare_groups(const ScoreOptions *o, Rows *rows, Groups *g)
{
    const int n = rows->count, most_keys = o->keys.n_columns + o->keys.aggregates.count + 2;
    const Work w = {o,
                    g,
                    calloc(n, sizeof(Member)),
                    n,
                    calloc(n, sizeof(VhEncode)),
                    calloc(n, 2 * sizeof(VhPoint))};
    g->means = calloc(n, sizeof *g->means);
    g->comparisons = calloc(n, 2 * sizeof *g->comparisons);
    g->keys = (const char **)calloc(most_keys, sizeof *g->keys);
    const bool has_room =
        w.members && w.encodes && w.points && g->means && g->comparisons && g->keys;
    const int n_references = has_room ? sort_members(&w, rows) : -ENOMEM;
    int status = n_references < 0 ? n_references : take_means(&w);
    if (status == 0 && rows->has_groups) {
        choose_keys(&w);
        status = compare_curves(&w);
    }
    if (status == 0 && n_references > 1)
        status = add_mean_rates(g);
    free(w.members);
    free(w.encodes);
    free(w.points);
    if (status < 0)
        groups_free(g);
    return status < 0 ? vh_out_of_memory(&console) : 0;
}

void groups_free(Groups *g)
{
    for (int i = 0; i < g->n_means; i++)
        vh_values_free(&g->means[i].scores);
    for (int i = 0; i < g->n_comparisons; i++)
        free(g->comparisons[i].rates);
    free(g->means);
    free(g->comparisons);
    free((void *)g->keys);
    *g = (Groups){0};
}

void add_reason(VhText *text, const BdRate *rate)
{
    if (rate->culprit)
        vh_text_printf(text, "'%s' ", rate->culprit);
    vh_text_add(text, rate->reason ? rate->reason : "");
}
