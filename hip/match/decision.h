/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the search has settled for one distorted frame, and the making of that from its best path.
 */
#ifndef VH_MATCH_DECISION_H
#define VH_MATCH_DECISION_H

#include "match/paths.h"

typedef struct VhDecision {
    int64_t number;
    int64_t frame;     /* of the reference, against which it is scored */
    bool is_held;      /* it seems to repeat an earlier picture */
    bool is_frozen;    /* and plainly does */
    bool is_damage;    /* it is scored against another picture than the one that it repeats */
    bool is_stranded;  /* it should meet a frame that is gone, or that the reference lacks */
    bool has_departed; /* the pictures have overruled the timestamps, here or earlier */
    int64_t n_lost;    /* reference frames that are missing before it */
    /* The frames by which the start has turned out to be off, if that has only now become clear. */
    int64_t late_offset;
} VhDecision;

/* What one decision leaves for the next. Starts as zeros. */
typedef struct VhDecider {
    double support[2]; /* for the pairs so far, against a lower and a higher offset */
    bool has_departed;
    int64_t n_held;       /* frames of a freeze that had to be decided before it ended */
    double held_mismatch; /* of the pair before that freeze */
} VhDecider;

/* The best path, from the first undecided frame on. */
typedef struct VhChain {
    const VhPath *at[VH_MOST_CANDIDATES];
    int count;
} VhChain;

void vh_chain_of(VhChain *chain, const VhPaths *paths);

/* By how much the pictures favour its pairs from `first` on over those one frame either way. */
double vh_chain_support(const VhChain *chain, const VhPaths *paths, int first);

/* Decides its first `count` frames, and makes the last of them the paths' base. */
void vh_decide(VhDecider *decider, VhPaths *paths, const VhChain *chain, int count,
               VhDecision *decisions);

#endif
