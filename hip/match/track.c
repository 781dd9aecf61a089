/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/track.h"

#include <math.h>
#include <stdlib.h>

#include "compute/portable.h"

/* Differences of two such times still fit 64 bits. */
#define MOST_SECONDS 2e9

static int grow(VhTrack *track)
{
    const int64_t capacity = VH_MAX(2 * track->capacity, 8);
    VhShown *ring = calloc(capacity, sizeof *ring);
    if (!ring)
        return -ENOMEM;
    for (int64_t number = track->first; number < track->end; number++)
        ring[number % capacity] = *vh_track_at(track, number);
    free(track->ring);
    track->ring = ring;
    track->capacity = capacity;
    return 0;
}

int vh_track_add(VhTrack *track, const VmafHipFrame *frame, double seconds)
{
    track->ended = !frame;
    if (!frame)
        return 0;
    if (track->end - track->first == track->capacity && grow(track) < 0)
        return -ENOMEM;
    track->ring[track->end++ % track->capacity] = (VhShown){
        .time = isnan(seconds)
                    ? VH_NO_TIME
                    : llround(fmax(fmin(seconds, MOST_SECONDS), -MOST_SECONDS) * VH_SECOND),
        .format = frame->format ? *frame->format : track->format,
        .frame = *frame,
    };
    track->last_time = vh_track_time(track, track->end - 1);
    track->first_time = track->end == 1 ? track->last_time : track->first_time;
    return 0;
}

VhShown *vh_track_at(const VhTrack *track, int64_t number)
{
    return number >= track->first && number < track->end ? &track->ring[number % track->capacity]
                                                         : NULL;
}

int64_t vh_track_time(const VhTrack *track, int64_t number)
{
    const VhShown *shown = vh_track_at(track, number);
    return shown ? shown->time : VH_NO_TIME;
}

double vh_track_seconds(const VhTrack *track, int64_t number)
{
    const int64_t time = vh_track_time(track, number);
    return time == VH_NO_TIME ? NAN : (double)time / VH_SECOND;
}

double vh_track_step(const VhTrack *track)
{
    if (track->first_time != VH_NO_TIME && track->last_time > track->first_time)
        return (double)(track->last_time - track->first_time) / VH_SECOND /
               (double)(track->end - 1);
    return 1 / (track->source.frame_rate > 1e-6 ? track->source.frame_rate : 25);
}

void vh_track_drop_before(VhTrack *track, int64_t number)
{
    for (; track->first < VH_MIN(number, track->end); track->first++)
        free(vh_track_at(track, track->first)->signature);
}

void vh_track_free(VhTrack *track)
{
    vh_track_drop_before(track, track->end);
    free(track->ring);
}
