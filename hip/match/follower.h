/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Follows the distorted video through its reference. It looks only a few frames ahead while all is
 * well, and holds more frames while the pictures leave a doubt.
 */
#ifndef VH_MATCH_FOLLOWER_H
#define VH_MATCH_FOLLOWER_H

#include "match/decision.h"
#include "vmafhip.h"

/* The frames of each input that are enough to find an offset of VMAFHIP_LONGEST_LOSS. */
enum { VH_PATIENCE = 80 };

typedef enum VhPace {
    VH_BY_TIME,
    VH_BY_INDEX_FIRST, /* a rate is invented, but may be right */
    VH_BY_INDEX,
} VhPace;

typedef struct VhStart {
    VhPace pace;
    bool is_lined_up; /* frames that are `offset` apart should meet, whatever their times are */
    int64_t offset;
    double shift; /* if it is known for sure, as in a chunk: see VhPath. Else NaN. */
} VhStart;

typedef struct VhFollower {
    VhStart start;
    VhPaths paths;
    VhDecider decider;
    int most[2]; /* by side: the frames that it may hold */
    bool is_starting;
    int n_paces;       /* times that the start has changed its pace */
    double first_cost; /* before it did */

    bool looks_far;
    int64_t alarm;         /* the distorted frame that made it look far */
    double calm_mismatch;  /* of the pairs before that */
    int64_t n_checked;     /* distorted frames that have had their chance to raise an alarm */
    int64_t catch_up;      /* frames before this one are weighed again without a new decision */
    int64_t least_reach;   /* for those frames; or 0 */
    bool has_news;         /* a frame has been weighed since it last tried to decide */
    int64_t tried;         /* the frame whose far timestamp has been put to the test, plus 1 */
    double shift_on_trial; /* that the timestamps give, during that test; else NaN */

    VhDecision decisions[VH_MOST_CANDIDATES];
    int n_decided, n_taken;
} VhFollower;

/* It starts as zeros, and needs vh_follower_free. */
void vh_follower_start(VhFollower *follower, VhStart start, const double rates[2],
                       const int most[2]);

/* `signature` is NULL at the input's end. Fails only with -ENOMEM. */
int vh_follower_add(VhFollower *follower, int side, const VhSignature *signature, double time);

/*
 * Returns VMAFHIP_MATCHED with the next frame's decision, whose signatures last until the next
 * call. Or else which input it needs more of, VMAFHIP_MATCHES_END, or -ENOMEM.
 */
int vh_follower_next(VhFollower *follower, const VhDecision **decision);

/* The first reference frame that may still be chosen. */
int64_t vh_follower_oldest(const VhFollower *follower);

/* Makes it look far from the next frame on. */
void vh_follower_alarm(VhFollower *follower);

void vh_follower_free(VhFollower *follower);

#endif
