/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scores/curves.h"
#include "scores/keys.h"
#include "tools/common/console.h"

typedef struct Curve {
    VhPoint *points;
    int count;
    bool has_sizes; /* several */
} Curve;

static bool same_group(const Row *a, const Row *b)
{
    return a->reference == b->reference && !strcmp(group_of(a), group_of(b));
}

/* Of the group that `first` is the first row of. */
static void gather(Curve *curve, const ScoreOptions *o, const Rows *rows, const Row *first,
                   int column)
{
    const double sign = vh_sense_of(&o->keys, o->keys.keys[column]) == VH_HIGH_IS_BAD ? -1 : 1;
    curve->count = 0;
    curve->has_sizes = false;
    for (const Row *row = first; row < rows->items + rows->count; row++) {
        const double score = row_score(row, o->keys.keys[column]);
        if (!same_group(row, first) || row->state != ROW_SCORED || !isfinite(score) ||
            !(row->kbps > 0))
            continue;
        const Video *earlier = curve->count ? &rows->items[curve->points->id].encode : &row->encode;
        curve->has_sizes |=
            row->encode.width != earlier->width || row->encode.height != earlier->height;
        curve->points[curve->count++] =
            (VhPoint){row->kbps, sign * score, (int)(row - rows->items)};
    }
    vh_sort_points(curve->points, curve->count);
}

/* The curves of several sizes cross, so their hull stands for them, as in adaptive streaming. */
static const char *fault_of(Curve *curve)
{
    if (curve->has_sizes)
        curve->count = vh_keep_hull(curve->points, curve->count);
    if (curve->count < VH_LEAST_POINTS)
        return curve->has_sizes ? "has too few points on its hull (4 are needed)"
                                : "has too few points (4 are needed)";
    return vh_curve_rises(curve->points, curve->count) ? NULL
                                                       : "does not rise in quality with its rate";
}

static Comparison compare(const ScoreOptions *o, const Rows *rows, const Row *const firsts[2],
                          int column, Curve curves[2])
{
    Comparison c = {firsts[0]->reference,
                    group_of(firsts[1]),
                    group_of(firsts[0]),
                    o->keys.keys[column],
                    NAN,
                    NULL,
                    NULL};
    for (int i = 0; i < 2; i++) {
        gather(&curves[i], o, rows, firsts[i], column);
        c.reason = fault_of(&curves[i]);
        c.culprit = c.reason ? group_of(firsts[i]) : NULL;
        if (c.reason)
            return c;
    }
    c.percent = vh_bd_rate(curves[0].points, curves[0].count, curves[1].points, curves[1].count);
    c.reason = isnan(c.percent) ? "the curves do not overlap in quality" : NULL;
    return c;
}

static int add_comparisons(Comparisons *all, const ScoreOptions *o, const Rows *rows,
                           const Row *const firsts[2], Curve curves[2])
{
    Comparison *items = realloc(all->items, (all->count + o->keys.n_columns) * sizeof *items);
    if (!items)
        return -ENOMEM;
    all->items = items;
    items[all->count++] = compare(o, rows, firsts, o->first_key, curves);
    for (int c = 0; c < o->keys.n_columns; c++)
        if (c != o->first_key && is_headline(o, c) &&
            vh_sense_of(&o->keys, o->keys.keys[c]) != VH_NOT_A_QUALITY)
            items[all->count++] = compare(o, rows, firsts, c, curves);
    return 0;
}

int compare_groups(const ScoreOptions *o, Rows *rows, Comparisons *comparisons)
{
    VhPoint *points = calloc(rows->count, 2 * sizeof *points);
    Curve curves[2] = {{.points = points}, {.points = points ? points + rows->count : NULL}};
    int status = points ? 0 : -ENOMEM;
    for (const Row *row = rows->items;
         rows->has_groups && row < rows->items + rows->count && status == 0; row++) {
        const Row *anchor = rows->items, *first = rows->items;
        while (anchor->reference != row->reference)
            anchor++;
        while (!same_group(first, row))
            first++;
        if (first != row)
            continue;
        gather(curves, o, rows, row, o->first_key);
        for (int i = vh_keep_hull(points, curves->count) - 1; i >= 0; i--)
            rows->items[points[i].id].on_hull = true;
        if (anchor != row)
            status = add_comparisons(comparisons, o, rows, (const Row *[]){anchor, row}, curves);
    }
    free(points);
    return status < 0 ? vh_out_of_memory(&console) : 0;
}

void describe_comparison(VhText *text, const Comparison *c)
{
    if (c->culprit)
        vh_text_printf(text, "'%s' ", c->culprit);
    if (c->reason)
        vh_text_add(text, c->reason);
    else
        vh_text_printf(text, "%+.2f%%", c->percent);
}
