/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the public calls on a scorer share. */
#ifndef VH_SCORER_SCORER_H
#define VH_SCORER_SCORER_H

#include "base/first_error.h"
#include "chunk/chunk.h"
#include "engine/feed.h"
#include "match/match.h"
#include "scorer/backlog.h"
#include "scores/scoresheet.h"

typedef enum VhStage { CREATED, UNUSABLE, FRAMING, RUNNING, FLUSHED, FINISHED } VhStage;

struct VmafHip {
    /* A message goes to first_error, which keeps the run's first for the log, and then to these. */
    VhFirstError first_error;
    VmafHipMessages user;
    VhStage stage;
    int failure; /* that stopped the run */
    int verdict; /* of vmafhip_finish */
    bool may_stop_early;

    VhRequest request;
    VhScoresheet sheet;
    VhEngineConfig engine;
    VhFeed *feed;
    VmafHipMap *map; /* of the last pair that was received, unless the caller has kept it */
    VmafHipInputs inputs;
    char *strings[3];       /* copies that the scorer frees */
    VhInstance *thumbnails; /* for the guard, where the caller makes the pairs; or NULL */

    bool pairs_frames, counts_gaps;
    VhMatch matching;
    VmafHipMatch last_answer;
    int64_t match, last_match; /* reference frames: the next pair's or -1; the last received */
    int64_t n_dropped, n_repeated;

    int64_t start_frame, end_frame;
    char *title_id;
    int64_t seams[2]; /* as in VhChunkRun */
    double title_end, latest_time;
    VhBacklog backlog; /* ends at the next frame to be submitted */
    int64_t next_taken, next_received;
    bool input_ended;
    double start_time;
};

static inline int vh_misuse(const VmafHip *s, const char *function)
{
    return vh_fail(&s->user, -EINVAL, "%s is called out of turn", function);
}

static inline int vh_refuse_null(const VmafHip *s, const char *function)
{
    return vh_fail(s ? &s->user : NULL, -EINVAL, "%s is given a NULL", function);
}

/* The end of the frames that scores up to `end` depend on. */
static inline int64_t vh_scorer_read_end(const VmafHip *s, int64_t end)
{
    const int history = s->request.long_history;
    return VH_MAX(end + s->request.look_ahead, s->start_frame < history ? history + 1 : 0);
}

/* Returns `failure`. */
static inline int vh_scorer_stop(VmafHip *s, int failure)
{
    if (!s->failure)
        s->failure = failure;
    return failure;
}

/* Once matching knows the formats. */
int vh_scorer_start_engine(VmafHip *s);

int vh_scorer_configure_matching(VmafHip *s, const VmafHipConfig *config);

/* When pairing by content: counts the reference frames that a received pair skips or repeats. */
int vh_scorer_count_gaps(VmafHip *s, const VhPending *pair, bool in_range);

/* Passes messages on to the user, and logs each warning as advice. */
VmafHipMessages vh_scorer_messages(VmafHip *s);

#endif
