/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A decoder that takes one piece after another, and checks that each gives what its packets
 * promise. */
#ifndef VH_TOOLS_MEDIA_PIECE_DECODER_H
#define VH_TOOLS_MEDIA_PIECE_DECODER_H

#include "base/thread.h"
#include "tools/media/pieces.h"

/*
 * The frame buffers of several decoders on one device, or on none. Each would otherwise keep as
 * many as it ever had out at once. Starts as {VH_LOCK_INIT}.
 */
typedef struct MediaBuffers {
    VhLock lock;
    AVBufferPool *host;
    int host_size;
    AVBufferRef *device; /* an AVHWFramesContext */
} MediaBuffers;

typedef struct MediaPieceDecoder MediaPieceDecoder;

/* `device` is NULL for software. NULL after a failure. */
MediaPieceDecoder *media_piece_decoder_open(const AVCodecParameters *parameters,
                                            AVRational time_base, const AVBufferRef *device,
                                            int n_threads, MediaBuffers *buffers);

/* Takes the frame over. `rate` is the one that its bitstream states. Returns false to stop. */
typedef bool MediaTakeFrame(void *opaque, int index, AVFrame *frame, AVRational rate);

/*
 * Gives AVERROR_INVALIDDATA for damage or for what hardware refuses, MEDIA_UNCUTTABLE for other
 * frames than the piece lists, and AVERROR_EXIT if it was stopped. Close it after any failure.
 */
int media_decode_piece(MediaPieceDecoder *decoder, const MediaPiece *piece, bool downloads,
                       MediaTakeFrame *take, void *opaque);

void media_piece_decoder_close(MediaPieceDecoder *decoder);

/* Frames that are still in use stay valid. */
void media_buffers_free(MediaBuffers *buffers);

#endif
