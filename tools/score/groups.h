/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compares the groups of each reference's encodes with its first group. */
#ifndef VH_TOOLS_SCORE_GROUPS_H
#define VH_TOOLS_SCORE_GROUPS_H

#include "tools/score/options.h"

typedef struct Comparison {
    const Video *reference;
    const char *group, *anchor, *key;
    double percent;      /* NaN if there is a reason against it */
    const char *reason;  /* or NULL */
    const char *culprit; /* the group that the reason is about, or NULL for both */
} Comparison;

/* The caller frees the items. */
typedef struct Comparisons {
    Comparison *items;
    int count;
} Comparisons;

/* Also marks the rows that are on their group's hull of the first metric. */
int compare_groups(const ScoreOptions *options, Rows *rows, Comparisons *comparisons);

/* "" for a row that has none. */
static inline const char *group_of(const Row *row)
{
    return row->group ? row->group : "";
}

/* Adds "-12.34%", or the reason in words. */
void describe_comparison(VhText *text, const Comparison *comparison);

#endif
