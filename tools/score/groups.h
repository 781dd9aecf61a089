/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each group comes to: its means, its hulls, and its BD-rates against the first group. */
#ifndef VH_TOOLS_SCORE_GROUPS_H
#define VH_TOOLS_SCORE_GROUPS_H

#include "tools/score/options.h"

/* Over a group's encodes that have a right score. Each is NaN unless all of those have it. */
typedef struct Mean {
    const char *group;
    int n_rows, n_scored;
    double kbps, bytes, bpp;
    VhNamedValues scores;
} Mean;

typedef struct BdRate {
    double percent;      /* NaN if there is a reason against it */
    const char *reason;  /* or NULL */
    const char *culprit; /* the group that the reason is about, or NULL */
} BdRate;

typedef struct Comparison {
    const Video *reference; /* NULL for the mean over the references */
    const char *group, *anchor;
    BdRate *rates; /* by key */
    int mean;      /* the index of the comparison that this one counts toward, or 0 */
} Comparison;

/* Starts as zeros. */
typedef struct Groups {
    Mean *means;
    int n_means;
    bool has_curves;   /* some group has several encodes of one reference */
    const char **keys; /* that have BD-rates */
    int n_keys;
    Comparison *comparisons;
    int n_comparisons;
} Groups;

/* Also marks the rows that are on their group's hull of the first metric, and their comparisons. */
int compare_groups(const ScoreOptions *options, Rows *rows, Groups *groups);
void groups_free(Groups *groups);

/* "" for a row that has none. */
static inline const char *group_of(const Row *row)
{
    return row->group ? row->group : "";
}

/* Adds why there is no number. */
void add_reason(VhText *text, const BdRate *rate);

/* The weights of Y, Cb and Cr in a key that only BD-rates have, such as "6:1:1". Else NULL. */
const char *weights_of(const ScoreOptions *options, const char *key);

#endif
