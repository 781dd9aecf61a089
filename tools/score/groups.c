/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scores/curves.h"
#include "scores/keys.h"
#include "tools/common/console.h"

typedef struct Curves {
    const ScoreOptions *options;
    Rows *rows;
    VhEncode *encodes; /* for each row */
    VhPoint *points;   /* room for two curves */
} Curves;

static void choose_key(const Curves *all, int column)
{
    const char *key = all->options->keys.keys[column];
    const double sign = vh_sense_of(&all->options->keys, key) == VH_HIGH_IS_BAD ? -1 : 1;
    for (int i = 0; i < all->rows->count; i++) {
        const Row *row = &all->rows->items[i];
        all->encodes[i] = (VhEncode){row->reference->location.data, group_of(row), row->kbps,
                                     row->state == ROW_SCORED && row->doubt != VH_FAILS_THE_RUN
                                         ? sign * row_score(row, key)
                                         : NAN};
    }
}

/* The curves of several sizes cross, so their hull stands for them, as in adaptive streaming. */
static const char *fault_of(const Row *rows, VhPoint *points, int *count)
{
    bool has_sizes = false;
    for (int i = 1; i < *count; i++) {
        const Video *a = &rows[points->id].encode, *b = &rows[points[i].id].encode;
        has_sizes |= a->info.width != b->info.width || a->info.height != b->info.height;
    }
    if (has_sizes)
        *count = vh_keep_hull(points, *count);
    if (*count < VH_LEAST_POINTS)
        return has_sizes ? "has too few points on its hull (4 are needed)"
                         : "has too few points (4 are needed)";
    return vh_curve_rises(points, *count) ? NULL : "does not rise in quality with its rate";
}

/* `firsts` are the first rows of the anchor and of the group. */
static Comparison compare(const Curves *all, const int firsts[2], int column)
{
    const Row *rows = all->rows->items;
    Comparison c = {rows[firsts[0]].reference, group_of(&rows[firsts[1]]),
                    group_of(&rows[firsts[0]]), all->options->keys.keys[column], .percent = NAN};
    VhPoint *const points[2] = {all->points, all->points + all->rows->count};
    int counts[2];
    choose_key(all, column);
    for (int i = 0; i < 2; i++) {
        counts[i] = vh_gather_curve(all->encodes, all->rows->count, firsts[i], points[i]);
        c.reason = fault_of(rows, points[i], &counts[i]);
        c.culprit = c.reason ? group_of(&rows[firsts[i]]) : NULL;
        if (c.reason)
            return c;
    }
    c.percent = vh_bd_rate(points[0], counts[0], points[1], counts[1]);
    c.reason = isnan(c.percent) ? "the curves do not overlap in quality" : NULL;
    return c;
}

static int add_comparisons(Comparisons *list, const Curves *all, const int firsts[2])
{
    const ScoreOptions *o = all->options;
    Comparison *items = realloc(list->items, (list->count + o->keys.n_columns) * sizeof *items);
    if (!items)
        return -ENOMEM;
    list->items = items;
    items[list->count++] = compare(all, firsts, o->first_key);
    for (int c = 0; c < o->keys.n_columns; c++)
        if (c != o->first_key && is_headline(o, c) &&
            vh_sense_of(&o->keys, o->keys.keys[c]) != VH_NOT_A_QUALITY)
            items[list->count++] = compare(all, firsts, c);
    choose_key(all, o->first_key);
    return 0;
}

int compare_groups(const ScoreOptions *o, Rows *rows, Comparisons *comparisons)
{
    const Curves all = {o, rows, calloc(rows->count, sizeof(VhEncode)),
                        calloc(rows->count, 2 * sizeof(VhPoint))};
    int status = all.encodes && all.points ? 0 : -ENOMEM;
    if (status == 0)
        choose_key(&all, o->first_key);
    for (int row = 0; rows->has_groups && row < rows->count && status == 0; row++) {
        if (vh_first_of_curve(all.encodes, row) != row)
            continue;
        const int count = vh_gather_curve(all.encodes, rows->count, row, all.points);
        for (int i = vh_keep_hull(all.points, count) - 1; i >= 0; i--)
            rows->items[all.points[i].id].on_hull = true;
        int anchor = 0;
        while (strcmp(all.encodes[anchor].reference, all.encodes[row].reference) != 0)
            anchor++;
        if (anchor != row)
            status = add_comparisons(comparisons, &all, (int[]){anchor, row});
    }
    free(all.encodes);
    free(all.points);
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
