/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a source, and reads the packets of its default video stream. Failures are AVERRORs. */
#ifndef VH_TOOLS_MEDIA_INPUT_H
#define VH_TOOLS_MEDIA_INPUT_H

#include <stdatomic.h>

#include "tools/media/flags.h"
#include "tools/media/streaming.h"

/* Of the packets that have been read. */
typedef struct MediaTotals {
    double count, bytes, durations, first_pts, last_pts;
    bool has_seek, has_end;
} MediaTotals;

/* It must not move. */
typedef struct MediaInput {
    MediaSource source;
    MediaFlags flags;
    AVFormatContext *file;
    AVStream *stream;
    MediaInfo info;
    AVRational frame_rate;
    uint32_t crop[4];   /* the container's, if it applies: top, bottom, left, right */
    int64_t start_time; /* of the file, in microseconds: where -ss counts from */
    int64_t offset;     /* that ffmpeg adds to its timestamps, likewise */
    MediaTotals totals;
    MediaStreaming streaming;
    VhText cause; /* of a failure */

    atomic_bool is_cancelled; /* any thread may set it, to end a call that waits */
    double waited, last_poll;
    bool is_pipe, has_stalled, is_glance;
    int pipe_descriptor;
    AVIOContext *pipe;
} MediaInput;

/*
 * Close the input even if this fails. A server that stalls gives AVERROR(ETIMEDOUT), and a file of
 * sound alone AVERROR_STREAM_NOT_FOUND.
 */
int media_input_open(MediaInput *input, const MediaSource *source);

/* The same, faster, for a caller that reads only its info. That may miss a full range. */
int media_input_glance(MediaInput *input, const MediaSource *source);

/* With the file's own timestamps. As for ffmpeg, an error in reading is the end: AVERROR_EOF. */
int media_input_read(MediaInput *input, AVPacket *packet);

/* As -ss does, to a keyframe. Where that fails, the input stays at its start. */
void media_input_seek(MediaInput *input, int64_t microseconds);

/* Of the whole stream. Each is NaN if it is not known. */
typedef struct MediaSize {
    double bytes, kbps;
} MediaSize;

/* Reads the file again unless all of it has been read. */
MediaSize media_input_size(const MediaInput *input);

static inline double media_input_kbps(const MediaInput *input)
{
    return media_input_size(input).kbps;
}

/* Safe on a zeroed struct. */
void media_input_close(MediaInput *input);

#endif
