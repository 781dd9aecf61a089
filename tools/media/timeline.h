/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A video's frames and keyframes, from the list of its packets. */
#ifndef VH_TOOLS_MEDIA_TIMELINE_H
#define VH_TOOLS_MEDIA_TIMELINE_H

#include "base/thread.h"
#include "tools/media/source.h"

/* The time to ask a container for, so that it lands on a keyframe or just before. */
typedef enum SeekAim { AIM_AT_KEY_DTS, AIM_AT_KEY_PTS, AIM_AT_FRAME } SeekAim;

typedef struct TimelineFrame {
    int64_t pts, dts;
    bool key;
} TimelineFrame;

/* Timestamps are those that a filter sees: the file's start time is taken off. */
typedef struct Timeline {
    TimelineFrame *frames; /* by rising pts */
    int64_t n_frames;
    double tick;   /* seconds in a unit of pts */
    double origin; /* where pts 0 lies for -ss, in seconds */
    SeekAim aim;
    uint64_t hash; /* of its packets, if that was asked for */
} Timeline;

/*
 * Reads the whole file, and decodes its first frames. -ENOTSUP if frames cannot be found again by
 * their timestamps. Free it even if this fails.
 */
int timeline_read(Timeline *timeline, const MediaSource *source, bool with_hash, VhText *cause);
void timeline_free(Timeline *timeline);

/* Reads each source once, for any number of threads. Starts as {VH_LOCK_INIT}. */
typedef struct Timelines {
    VhLock lock;
    struct SharedTimeline *first;
} Timelines;

/* NULL if it has none, or if its frames do not have the numbers of its packets. */
const Timeline *timelines_find(Timelines *timelines, const MediaSource *source);
void timelines_free(Timelines *timelines);

static inline double timeline_seconds(const Timeline *timeline, int64_t frame)
{
    return (double)timeline->frames[frame].pts * timeline->tick;
}

/* The last frame that is not after `time`, or 0. */
int64_t timeline_frame_at(const Timeline *timeline, double time);

/* The last keyframe that is not after `frame`, or 0. */
int64_t timeline_key_before(const Timeline *timeline, int64_t frame);

/* The value of -ss from which `frame` decodes, or 0 for the start of the file. */
double timeline_seek_time(const Timeline *timeline, int64_t frame);

#endif
