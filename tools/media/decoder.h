/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An input's frames in order. They come from the pool's decoders, piece by piece, or from one
 * decoder on a thread of its own. If pieces or hardware fail, one decoder starts over and passes
 * the frames that have been read, so the reader always gets what software gives in one pass.
 */
#ifndef VH_TOOLS_MEDIA_DECODER_H
#define VH_TOOLS_MEDIA_DECODER_H

#include <libavutil/threadmessage.h>

#include "tools/media/devices.h"
#include "tools/media/pool.h"

typedef enum MediaDecoding {
    MEDIA_AS_FLAGS_SAY,
    /* A GPU's decoder does not flag a damaged frame, so any warning about its input is a failure.
     */
    MEDIA_STRICT,
    /* Unless the source's filters are meant to get hardware frames. */
    MEDIA_IN_SOFTWARE,
} MediaDecoding;

enum { MEDIA_FRAMES_A_THREAD = 8 };

/* It must not move. */
typedef struct MediaDecoder {
    MediaInput input;
    bool uses_hardware;        /* for the frames to come */
    bool mixes_frames;         /* any of its frames may be in host memory or on the GPU */
    const AVBufferRef *device; /* that it decodes on, or NULL */

    MediaDecoding decoding;
    MediaDevices *devices;
    MediaClock clock;
    AVFrame *first; /* until it is read */
    int64_t n_read;
    int failure;

    MediaPool *pool;
    MediaStream *stream; /* or else: */
    AVCodecContext *codec;
    int n_threads; /* 0: FFmpeg chooses, and it decodes ahead of its reader */
    AVPacket *packet;
    int64_t n_frames, n_errors, n_to_pass;
    atomic_bool warned;
    AVThreadMessageQueue *queue;
    VhThread thread;
    bool has_thread;
} MediaDecoder;

/*
 * Returns once it has the first frame. Close the decoder even if this fails. The cause of a failure
 * is in the input.
 */
int media_decoder_open(MediaDecoder *decoder, const MediaSource *source, MediaDecoding decoding,
                       MediaDevices *devices);

/*
 * The same in software, for a reader of about `n_frames` frames, or of all if that is 0. A `seek`
 * above 0 is in seconds, and unlike -ss leaves the timestamps as they are.
 */
int media_decoder_open_at(MediaDecoder *decoder, const MediaSource *source, MediaDevices *devices,
                          double seek, int64_t n_frames);

/*
 * The same in two steps, with MEDIA_STRICT and the decoders of a pool. Software makes a start
 * between them. `gpu` is the pool's number for the one that will score the frames.
 */
int media_decoder_join(MediaDecoder *decoder, const MediaSource *source, MediaDevices *devices,
                       MediaPool *pool);
int media_decoder_await(MediaDecoder *decoder, int gpu);

/* Between those: whether it needs to know the GPU, and whether it keeps cores busy. */
bool media_decoder_needs_gpu(const MediaDecoder *decoder);
bool media_decoder_needs_cores(const MediaDecoder *decoder);

/* Says that no other input needs the cores, which may so help its hardware decoders. */
void media_decoder_offer_cores(MediaDecoder *decoder);

/* Gives the caller a frame as ffmpeg would send it to a graph, or AVERROR_EOF. */
int media_decoder_read(MediaDecoder *decoder, AVFrame **frame);

/* Stops the decoding thread, so that the caller can safely read the input's fields. */
void media_decoder_stop(MediaDecoder *decoder);

/* Safe on a zeroed struct. */
void media_decoder_close(MediaDecoder *decoder);

#endif
