/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The Viterbi search for the reference frame that each distorted frame shows.
 *
 * The main evidence is how well the change from one distorted frame to the next correlates with the
 * reference's. A picture alone says less: a poor encoder lags behind its source, so that an earlier
 * frame often fits best. A path that leaves the timestamps pays a fine. Costs are natural
 * logarithms.
 */
#ifndef VH_MATCH_PATHS_H
#define VH_MATCH_PATHS_H

#include "compute/job.h"
#include "match/sequence.h"

/* In place of a reference frame. */
enum { VH_TOO_EARLY = -1 };
#define VH_TOO_LATE INT64_MAX

enum { VH_MOST_CANDIDATES = 336, VH_NEAR = 2 };

/* In squared steps of 8 bits: a change that can be seen. */
#define VH_VISIBLE 0.25

typedef enum VhMove {
    VH_STEP,   /* as foreseen */
    VH_START,  /* the first pair, which the timestamps did not foresee */
    VH_NUDGE,  /* to a neighbour, where the rates differ */
    VH_JUMP,   /* the offset changes */
    VH_HOLD,   /* the last picture again */
    VH_RESUME, /* after that, but not where the timestamps say */
} VhMove;

/* The cheapest way to one reference frame for one distorted frame. */
typedef struct VhPath {
    int64_t frame, foreseen;
    VhMove move;
    const struct VhPath *before;
    double cost, fines; /* the first includes the second */
    int64_t last_jump;  /* the distorted frame at which it was; or 0 */

    bool by_index;  /* it follows the frames' numbers, and not their times */
    int64_t offset; /* from a distorted frame's number to its partner's */
    double shift;   /* likewise, for times */
    double slip;    /* the part of the shift that comes from nudges */
} VhPath;

typedef struct VhPaths {
    VhSequence sequences[2]; /* by side */
    bool uses_times;
    bool is_lined_up;       /* so nothing speaks for the first frames' meeting */
    bool trusts_timestamps; /* so that there is only the path that they foresee */
    VhPath base;            /* where all paths start: that of the last frame that was decided */
    int64_t oldest;         /* the first reference frame that can still be chosen */
    /* The distorted frames from `first` up to `end` are undecided, and have been weighed. */
    int64_t first, end;
    /* What earlier frames have said for a slightly lower and a slightly higher offset. */
    double credits[2];
} VhPaths;

/* Where a path would go on for a distorted frame, among the reference frames that have come. */
int64_t vh_paths_foresee(const VhPaths *paths, const VhPath *path, int64_t number);

/* Weighs frame `end` against the reference frames before `reach`. Fails only with -ENOMEM. */
int vh_paths_extend(VhPaths *paths, int64_t reach);

/* The cheapest that ends at the last frame that was weighed. */
const VhPath *vh_paths_best(const VhPaths *paths);

/* By how much the pictures alone favour some other path over that one. */
double vh_paths_rivalry(const VhPaths *paths);

/* The cost of distorted frame `number`, if it shows `frame` and the one before showed `from`. */
double vh_paths_evidence(const VhPaths *paths, int64_t number, int64_t from, int64_t frame);

/* Whether these are the last frames of both inputs. */
bool vh_paths_end_together(const VhPaths *paths, int64_t number, int64_t frame);

double vh_paths_mismatch(const VhPaths *paths, int64_t number, int64_t frame);
bool vh_paths_are_unlike(const VhPaths *paths, int64_t number, int64_t frame);

/* Gives a later reference frame the picture of an earlier one that a freeze still shows. */
void vh_paths_move_picture(VhPaths *paths, int64_t from, int64_t to);

static inline bool vh_is_frame(int64_t frame)
{
    return frame != VH_TOO_EARLY && frame != VH_TOO_LATE;
}

#endif
