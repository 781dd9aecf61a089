/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A video's frames and keyframes, as ffprobe lists them. */
#ifndef VH_TOOLS_PLAN_TIMELINE_H
#define VH_TOOLS_PLAN_TIMELINE_H

#include "base/message.h"

/* The time to ask a container for, so that it lands on a keyframe or just before. */
typedef enum SeekAim { AIM_AT_KEY_DTS, AIM_AT_KEY_PTS, AIM_AT_FRAME } SeekAim;

typedef struct TimelineFrame {
    int64_t pts, dts;
    bool key;
} TimelineFrame;

/* Timestamps are those that a filter sees: ffmpeg has taken the file's start time off. */
typedef struct Timeline {
    TimelineFrame *frames; /* by rising pts */
    int64_t n_frames;
    double tick;   /* seconds in a unit of pts */
    double origin; /* where pts 0 lies for -ss, in seconds */
    SeekAim aim;
    uint64_t hash; /* of its packets */
} Timeline;

/*
 * -ENOTSUP if the video's frames cannot be found again by their timestamps. It tells `refusals`
 * why, and the console of any other failure.
 */
int timeline_read(Timeline *timeline, const char *ffprobe, const char *path,
                  const VmafHipMessages *refusals);
void timeline_free(Timeline *timeline);

static inline double timeline_seconds(const Timeline *timeline, int64_t frame)
{
    return (double)timeline->frames[frame].pts * timeline->tick;
}

/* The last keyframe that is not after `frame`, or 0. */
int64_t timeline_key_before(const Timeline *timeline, int64_t frame);

/* The value of -ss from which `frame` decodes, or 0 for the start of the file. */
double timeline_seek_time(const Timeline *timeline, int64_t frame);

#endif
