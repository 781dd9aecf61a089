/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Demuxes and decodes an input on a thread of its own, a few frames ahead of its reader. */
#ifndef VH_TOOLS_MEDIA_DECODER_H
#define VH_TOOLS_MEDIA_DECODER_H

#include <libavutil/threadmessage.h>

#include "tools/media/devices.h"
#include "tools/media/timestamps.h"

typedef enum MediaDecoding {
    MEDIA_AS_FLAGS_SAY,
    /* A GPU's decoder does not flag a damaged frame, so any warning about its input is a failure.
     */
    MEDIA_STRICT,
    /* Unless the source's filters are meant to get hardware frames. */
    MEDIA_IN_SOFTWARE,
} MediaDecoding;

/* It must not move. */
typedef struct MediaDecoder {
    MediaInput input;
    bool uses_hardware;        /* also if that has failed */
    bool mixes_frames;         /* any of its frames may be in host memory or on the GPU */
    const AVBufferRef *device; /* that it decodes on, or NULL */

    AVCodecContext *codec;
    AVPacket *packet;
    MediaClock clock;
    int64_t n_frames, n_errors;
    bool is_strict;
    atomic_bool warned;
    AVThreadMessageQueue *queue;
    VhThread thread;
    bool has_thread;
} MediaDecoder;

/*
 * Returns once it has the first frame. A `seek` above 0 is in seconds, and unlike -ss leaves the
 * timestamps as they are. Close the decoder even if this fails. The cause of a failure is in the
 * input.
 */
int media_decoder_open(MediaDecoder *decoder, const MediaSource *source, MediaDecoding decoding,
                       MediaDevices *devices, double seek);

/* Gives the caller a frame as ffmpeg would send it to a graph, or AVERROR_EOF. */
int media_decoder_read(MediaDecoder *decoder, AVFrame **frame);

/* Stops the decoding thread, so that the caller can safely read the input's fields. */
void media_decoder_stop(MediaDecoder *decoder);

/* Safe on a zeroed struct. */
void media_decoder_close(MediaDecoder *decoder);

#endif
