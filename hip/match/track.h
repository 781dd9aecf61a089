/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames of one input that have been shown, and may still be needed. */
#ifndef VH_MATCH_TRACK_H
#define VH_MATCH_TRACK_H

#include "base/message.h"
#include "match/signature.h"

/* Times are in nanoseconds. */
#define VH_NO_TIME INT64_MIN
enum { VH_SECOND = 1000000000 };

typedef struct VhShown {
    int64_t time;
    VmafHipFormat format;
    VmafHipFrame frame;
    /* Of the whole frame, until the crop is known. The track frees it. */
    VhSignature *signature;
    double detail;
} VhShown;

/* Starts as zeros. Frames count from 0. */
typedef struct VhTrack {
    VmafHipFormat format;
    VmafHipSource source;
    VhShown *ring;
    int64_t first, end, capacity;
    bool ended;
    int64_t first_time, last_time;
} VhTrack;

/* `frame` is NULL at the input's end. Fails only with -ENOMEM. */
int vh_track_add(VhTrack *track, const VmafHipFrame *frame, double seconds);

/* NULL if it is not there. */
VhShown *vh_track_at(const VhTrack *track, int64_t number);

/* VH_NO_TIME if the frame has no timestamp, or is not there. */
int64_t vh_track_time(const VhTrack *track, int64_t number);

/* The same in seconds, or NaN. */
double vh_track_seconds(const VhTrack *track, int64_t number);

/* The mean time between its frames so far, in seconds. */
double vh_track_step(const VhTrack *track);

/* Whether a frame has yet to be shown. */
static inline bool vh_track_awaits(const VhTrack *track, int64_t number)
{
    return !track->ended && number >= track->end;
}

void vh_track_drop_before(VhTrack *track, int64_t number);
void vh_track_free(VhTrack *track);

#endif
