/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One video's frames by number, after its flags and filters. Failures are AVERRORs. */
#ifndef VH_TOOLS_MEDIA_VIDEO_H
#define VH_TOOLS_MEDIA_VIDEO_H

#include "tools/media/graph.h"
#include "tools/media/timeline.h"

/* To decode this many frames costs less than to list a long file's packets, or to open it again. */
enum { MEDIA_NEAR_FRAMES = 3 };

/* It must not move. */
typedef struct MediaVideo {
    MediaSource source;
    int width, height;     /* of its first frame */
    AVRational frame_rate; /* after the filters; 0/1 if it is not known */
    VhText cause;          /* of a failure */

    MediaDevices devices;
    MediaDecoder decoder; /* its input has the info */
    VhText chain;
    MediaGraphInput input;
    MediaGraph graph;
    Timelines *timelines;     /* NULL once it has been asked, or is not to be */
    const Timeline *timeline; /* NULL where a seek is not safe */
    bool reads_on;            /* its decoder was opened to read many frames */
    AVFrame *frame;           /* the last that was decoded */
    int64_t number;           /* its number, or -1 */
} MediaVideo;

/*
 * Decodes in software, and reads the first frame. `timelines` is NULL for a reader that takes every
 * frame in turn. Close the video even if this fails.
 */
int media_video_open(MediaVideo *video, const MediaSource *source, Timelines *timelines);

/*
 * Decodes that frame into video->frame, or returns AVERROR_EOF. Any order will do. It seeks where
 * that is exact, for which it lists the packets once. Elsewhere it decodes from the start.
 */
int media_video_read(MediaVideo *video, int64_t number);

/* The same for the frame that is nearest to a time in seconds. The earlier wins a tie. */
int media_video_read_at(MediaVideo *video, double time);

/* Safe on a zeroed struct. */
void media_video_close(MediaVideo *video);

#endif
