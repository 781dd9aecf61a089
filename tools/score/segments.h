/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * --segments: the scores of each stretch of time or each scene, and the gates on the worst.
 *
 *   the command line   segments_parse
 *   before scoring     segment_gates_take, segments_check, segments_missing_feature
 *   for each log       segments_list, segment_gates_judge
 */
#ifndef VH_TOOLS_SCORE_SEGMENTS_H
#define VH_TOOLS_SCORE_SEGMENTS_H

#include "base/json.h"
#include "scores/gates.h"

/* Zeros mean that there are no segments. */
typedef struct Segmenting {
    /*
     * On the log's clock, from the first scored frame. Where FFmpeg made up an encode's frame rate,
     * the caller multiplies it by the factor that also corrects the kb/s.
     */
    double seconds;
    bool by_scene;
} Segmenting;

static inline bool has_segments(Segmenting how)
{
    return how.seconds > 0 || how.by_scene;
}

/* Reads SECONDS or "scenes". Returns an exit status, after saying what is wrong. */
int segments_parse(Segmenting *how, const char *text);

/*
 * Moves each KEY@segment=VALUE from the values of fail_below and fail_above to `gates`, since the
 * filter knows no segments. Says why if it fails. `gates` needs vh_gates_free in any case.
 */
int segment_gates_take(VhGates *gates, VhText *below, VhText *above);

/*
 * Refuses what cannot be done, and says why. `keys` has the run's columns and aggregates, and
 * `n_subsample` is the value of that option, or NULL.
 */
int segments_check(Segmenting how, const VhGates *gates, const VhTable *keys,
                   const char *n_subsample);

/*
 * Scenes are found from the reference's motion, which the default model computes anyway. If `keys`
 * lacks it, this gives the entry that the caller must add to the filter's `feature`. Else NULL.
 * Add it after `keys` is laid out, so that the table does not show it.
 */
const char *segments_missing_feature(Segmenting how, const VhTable *keys);

/*
 * The summary's "segments": {"frameNum", "pts_time", "frames", "scores"} for each. It has the
 * columns of `keys` that a closing line shows, and null for a score that is not finite.
 * NULL if memory is short.
 */
json_t *segments_list(Segmenting how, const VhTable *table, const VhTable *keys,
                      const VhPooling *pooling);

/* Adds an item to `missed` for each gate that the worst segment misses. Fails with -ENOMEM. */
int segment_gates_judge(Segmenting how, const VhGates *gates, const VhTable *table,
                        const VhPooling *pooling, VhText *missed);

#endif
