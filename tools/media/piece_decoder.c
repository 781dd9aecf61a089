/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/piece_decoder.h"

#include <libavutil/imgutils.h>

#include "tools/media/devices.h"
#include "tools/media/frames.h"
#include "tools/media/messages.h"

/* What a codec's `opaque` points to. Each of its threads keeps the one that came with its packet.
 */
typedef struct Watch {
    atomic_bool warned; /* first, for media_watch_decoder */
    MediaBuffers *buffers;
} Watch;

struct MediaPieceDecoder {
    AVCodecContext *codec;
    Watch own_packets, shared_packets;
};

static int get_host_buffer(AVCodecContext *codec, AVFrame *frame, int flags)
{
    enum { WIDTH_STEP = 128, OVERREAD = 1024 };
    MediaBuffers *buffers = ((Watch *)codec->opaque)->buffers;
    int width = frame->width, height = frame->height;
    avcodec_align_dimensions2(codec, &width, &height, (int[AV_NUM_DATA_POINTERS]){0});
    width = FFALIGN(width, WIDTH_STEP);
    const int size = av_image_get_buffer_size(frame->format, width, height, 1);
    vh_lock(&buffers->lock);
    if (!buffers->host && size > 0) {
        buffers->host = av_buffer_pool_init((size_t)size + OVERREAD, NULL);
        buffers->host_size = size;
    }
    AVBufferPool *pool = size == buffers->host_size ? buffers->host : NULL;
    vh_unlock(&buffers->lock);
    if (!pool)
        return avcodec_default_get_buffer2(codec, frame, flags);
    frame->buf[0] = av_buffer_pool_get(pool);
    if (!frame->buf[0])
        return AVERROR(ENOMEM);
    av_image_fill_arrays(frame->data, frame->linesize, frame->buf[0]->data, frame->format, width,
                         height, 1);
    return 0;
}

static AVBufferRef *device_pool(MediaBuffers *buffers, const AVHWFramesContext *like)
{
    vh_lock(&buffers->lock);
    AVBufferRef *pool = buffers->device ?: av_hwframe_ctx_alloc(like->device_ref);
    if (pool && !buffers->device) {
        AVHWFramesContext *frames = (AVHWFramesContext *)pool->data;
        frames->format = like->format;
        frames->sw_format = like->sw_format;
        frames->width = like->width;
        frames->height = like->height;
        if (av_hwframe_ctx_init(pool) < 0)
            av_buffer_unref(&pool);
    }
    buffers->device = pool;
    vh_unlock(&buffers->lock);
    return pool;
}

static int move_to_shared_pool(AVFrame *frame, MediaBuffers *buffers)
{
    const AVHWFramesContext *own = (const AVHWFramesContext *)frame->hw_frames_ctx->data;
    AVBufferRef *pool = device_pool(buffers, own);
    if (!pool)
        return AVERROR(ENOMEM);
    const AVHWFramesContext *shared = (const AVHWFramesContext *)pool->data;
    if (shared->sw_format != own->sw_format || shared->width != own->width ||
        shared->height != own->height)
        return MEDIA_UNCUTTABLE;
    return media_copy_on_device(frame, pool);
}

MediaPieceDecoder *media_piece_decoder_open(const AVCodecParameters *parameters,
                                            AVRational time_base, const AVBufferRef *device,
                                            int n_threads, MediaBuffers *buffers)
{
    MediaPieceDecoder *d = av_mallocz(sizeof *d);
    if (!d)
        return NULL;
    d->own_packets.buffers = d->shared_packets.buffers = buffers;
    const AVCodec *codec = media_find_decoder(parameters->codec_id, media_device_type(device));
    int status =
        codec ? media_prepare_codec(&d->codec, codec, parameters, time_base, &d->own_packets.warned)
              : AVERROR_DECODER_NOT_FOUND;
    if (status >= 0) {
        d->codec->thread_count = n_threads;
        d->codec->get_buffer2 = device ? d->codec->get_buffer2 : get_host_buffer;
        status = av_buffer_replace(&d->codec->hw_device_ctx, device);
    }
    if (status >= 0 && avcodec_open2(d->codec, codec, NULL) >= 0)
        return d;
    media_piece_decoder_close(d);
    return NULL;
}

/* A container may call a frame a keyframe that the decoder does not. */
static int check_frame(const MediaPieceDecoder *d, const MediaPiece *piece, int index,
                       const AVFrame *frame)
{
    if (media_is_damaged(frame) ||
        (d->codec->hw_device_ctx && !media_equals_software(frame, d->codec->codec_id)))
        return AVERROR_INVALIDDATA;
    const bool needs_key = !index && !piece->is_first;
    return index < piece->n_frames && frame->pts == piece->pts[index] &&
                   (!needs_key || frame->flags & AV_FRAME_FLAG_KEY)
               ? 0
               : MEDIA_UNCUTTABLE;
}

typedef struct Decoding {
    MediaPieceDecoder *decoder;
    const MediaPiece *piece;
    int n_sent, n_errors;
    bool has_reached_end;
} Decoding;

/* The next piece's keyframe must follow this one's last frame, or the times belie the order. */
static bool is_out_of_order(Decoding *run, const AVFrame *frame)
{
    const int64_t end = run->piece->end_pts;
    const bool had_reached_end = run->has_reached_end;
    run->has_reached_end |= frame->pts == end;
    return had_reached_end ? frame->pts <= end : frame->pts > end;
}

/* Leading pictures lack their references, and may fail. What counts is that no frame is missing. */
static int next_frame(Decoding *run, AVFrame *frame)
{
    MediaPieceDecoder *d = run->decoder;
    const MediaPiece *piece = run->piece;
    for (;;) {
        int status = avcodec_receive_frame(d->codec, frame);
        if (d->own_packets.warned || run->n_errors > piece->n_shared)
            return AVERROR_INVALIDDATA;
        if (status == 0 && is_out_of_order(run, frame))
            return MEDIA_UNCUTTABLE;
        if (status == AVERROR_EOF || (status == 0 && frame->pts < piece->end_pts &&
                                      (piece->is_first || frame->pts >= piece->start_pts)))
            return status;
        if (status == AVERROR(EAGAIN)) {
            const int n = run->n_sent++;
            d->codec->opaque = n < piece->n_shared ? &d->shared_packets : &d->own_packets;
            status = avcodec_send_packet(d->codec, n < piece->n_packets ? piece->packets[n] : NULL);
        }
        run->n_errors += status < 0;
    }
}

int media_decode_piece(MediaPieceDecoder *d, const MediaPiece *piece, bool downloads,
                       MediaTakeFrame *take, void *opaque)
{
    Decoding run = {.decoder = d, .piece = piece};
    for (int index = 0;; index++) {
        AVFrame *frame = av_frame_alloc();
        int status = frame ? next_frame(&run, frame) : AVERROR(ENOMEM);
        status = status ?: check_frame(d, piece, index, frame);
        if (status == 0 && frame->hw_frames_ctx)
            status = downloads ? media_download_planar(frame)
                               : move_to_shared_pool(frame, d->own_packets.buffers);
        if (status < 0)
            av_frame_free(&frame);
        if (status == AVERROR_EOF) {
            avcodec_flush_buffers(d->codec);
            return index == piece->n_frames ? 0 : MEDIA_UNCUTTABLE;
        }
        if (status < 0 || !take(opaque, index, frame, d->codec->framerate))
            return status ?: AVERROR_EXIT;
    }
}

void media_piece_decoder_close(MediaPieceDecoder *d)
{
    if (d)
        avcodec_free_context(&d->codec);
    av_free(d);
}

void media_buffers_free(MediaBuffers *buffers)
{
    av_buffer_pool_uninit(&buffers->host);
    av_buffer_unref(&buffers->device);
}
