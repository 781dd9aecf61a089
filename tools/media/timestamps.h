/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives packets and frames the timestamps that the ffmpeg program gives them. */
#ifndef VH_TOOLS_MEDIA_TIMESTAMPS_H
#define VH_TOOLS_MEDIA_TIMESTAMPS_H

#include "tools/media/input.h"

/* Starts as zeros. One thread may time the packets, and another the frames. */
typedef struct MediaClock {
    bool has_packet;
    int64_t jumps, dts, next_dts; /* in microseconds */
    bool has_frame;
    int64_t pts, duration; /* of the last frame */
} MediaClock;

void media_retime_packet(MediaClock *clock, const MediaInput *input, AVPacket *packet);
/* `coded_rate` is the one that the bitstream states. */
void media_retime_frame(MediaClock *clock, const MediaInput *input, AVRational coded_rate,
                        AVFrame *frame);

#endif
