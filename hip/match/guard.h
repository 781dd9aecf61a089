/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Judges the pairs by their signatures: whether they show one video, are in line, and lack frames.
 * Either the follower's decisions make the pairs, or the pairs are fixed and it only watches them.
 */
#ifndef VH_MATCH_GUARD_H
#define VH_MATCH_GUARD_H

#include "match/drift.h"
#include "match/events.h"
#include "match/follower.h"
#include "match/resemblance.h"

/* Frames count as the follower's do. */
typedef struct VhPair {
    int64_t numbers[2];   /* by side; the reference's may be VH_TOO_EARLY or VH_TOO_LATE */
    int64_t frame_number; /* in the log */
    double time;          /* or NaN */
    bool is_in_range;     /* and not just in a margin */
} VhPair;

/* Starts as zeros but for the first four, and needs vh_guard_free. */
typedef struct VhGuard {
    VhDoubter *doubter;
    VhPixels *pixels;
    bool checks_pictures; /* else it only logs the events */
    const char *fixed_by; /* what keeps the pairs from following the pictures, or NULL */

    VhFollower follower;
    VhEvents events;
    VhTimeDrift time_drift;
    VhSpaceDrift space_drift;
    int64_t counts[VH_RESEMBLANCES];
    int64_t n_judged, streak, streak_start, first_unlike;

    VhPair *watched; /* that await the follower's decisions */
    int n_watched, capacity, n_astray;
    bool has_stopped;
} VhGuard;

/* For the pair that the follower's latest decision has made. */
void vh_guard_judge(VhGuard *guard, const VhDecision *decision, const VhPair *pair);

/* For each distorted frame in turn, where the pairs are fixed. NULL once they have ended. */
int vh_guard_watch(VhGuard *guard, const VhPair *pair);

/* Takes a pair's thumbnails, where the caller has made the pairs. */
int vh_guard_watch_thumbnails(VhGuard *guard, const VmafHipThumbnail *const pair[2], VhPair about);

/* Starts the follower anew, with the frames that are added from now on. */
void vh_guard_restart(VhGuard *guard, VhStart start, const double rates[2], const int most[2]);

/* What only the whole run shows. */
void vh_guard_conclude(VhGuard *guard);

void vh_guard_free(VhGuard *guard);

#endif
