/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/decoder.h"

#include "compute/portable.h"
#include "compute/processor.h"
#include "tools/common/signals.h"
#include "tools/media/frames.h"
#include "tools/media/messages.h"
#include "tools/media/pieces.h"

enum { QUEUED_FRAMES = 3 };

/* It is ours to choose only where hardware gives what software does. */
static bool has_chosen_hardware(const MediaDecoder *d)
{
    return d->uses_hardware && !d->input.flags.hwaccel;
}

static int attach_device(MediaDecoder *d)
{
    if (has_chosen_hardware(d))
        return av_buffer_replace(&d->codec->hw_device_ctx, d->device);
    const int status = media_attach_device(d->codec, d->devices, &d->input.flags);
    d->device = d->codec->hw_device_ctx;
    d->uses_hardware = d->device || status < 0;
    return status;
}

static int open_codec(MediaDecoder *d)
{
    MediaInput *in = &d->input;
    const enum AVCodecID id = in->stream->codecpar->codec_id;
    const AVCodec *codec = media_find_decoder(
        id, !d->uses_hardware        ? AV_HWDEVICE_TYPE_NONE
            : has_chosen_hardware(d) ? media_device_type(d->device)
                                     : av_hwdevice_find_type_by_name(in->flags.hwaccel));
    if (!codec)
        return media_refuse(&in->cause, "this build has no decoder for %s", avcodec_get_name(id));
    media_clear_error();
    int status = media_prepare_codec(&d->codec, codec, in->stream->codecpar, in->stream->time_base,
                                     &d->warned);
    if (status >= 0 && d->uses_hardware)
        status = attach_device(d);
    if (status < 0)
        return media_fail(&in->cause, status);
    d->codec->thread_count = d->n_threads;
    AVDictionary *options = NULL;
    av_dict_copy(&options, in->flags.codec_options, 0);
    status = avcodec_open2(d->codec, codec, &options);
    av_dict_free(&options);
    /* Beside the queue, one frame waits to enter it, and the graph keeps one. */
    if (d->uses_hardware)
        d->codec->extra_hw_frames = FFMAX(d->codec->extra_hw_frames, 0) + QUEUED_FRAMES + 2;
    return status < 0 ? media_fail(&in->cause, status) : 0;
}

static int complete_frame(MediaDecoder *d, AVFrame *frame, AVRational coded_rate)
{
    MediaInput *in = &d->input;
    int status = 0;
    media_clear_error();
    if (frame->hw_frames_ctx && has_chosen_hardware(d))
        status = d->mixes_frames ? 0 : media_download_planar(frame);
    else if (frame->hw_frames_ctx && frame->format != in->flags.hwaccel_format)
        status = media_download(frame, in->flags.hwaccel_format);
    if (status >= 0)
        status = media_shape_frame(frame, in);
    media_retime_frame(&d->clock, in, coded_rate, frame);
    d->n_frames++;
    return FFMIN(status, 0);
}

/* Fails only if the input does. */
static int send_packet(MediaDecoder *d)
{
    const int status = media_input_read(&d->input, d->packet);
    if (status < 0 && status != AVERROR_EOF)
        return status;
    if (status == 0)
        media_retime_packet(&d->clock, &d->input, d->packet);
    if (status == 0 && d->packet->flags & AV_PKT_FLAG_CORRUPT)
        d->warned = true;
    if (status < 0 || d->packet->size)
        d->n_errors += avcodec_send_packet(d->codec, status < 0 ? NULL : d->packet) < 0;
    return 0;
}

static bool hardware_has_failed(const MediaDecoder *d, const AVFrame *frame)
{
    return d->decoding == MEDIA_STRICT && d->uses_hardware &&
           (d->warned || d->n_errors || media_is_damaged(frame) ||
            (has_chosen_hardware(d) && frame->buf[0] &&
             !media_equals_software(frame, d->codec->codec_id)));
}

/* As ffmpeg does, it passes over what cannot be decoded, unless that is two thirds of all. */
static int decode(MediaDecoder *d, AVFrame *frame)
{
    VhText *cause = &d->input.cause;
    for (;;) {
        int status = avcodec_receive_frame(d->codec, frame);
        d->n_errors += status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF;
        if (hardware_has_failed(d, frame))
            return media_refuse(cause, "the hardware decoder met an error");
        if (status >= 0) {
            status = complete_frame(d, frame, d->codec->framerate);
            return status < 0 ? media_fail(cause, status) : 0;
        }
        if (status == AVERROR_EOF && d->n_errors > 2 * d->n_frames)
            return media_refuse(cause, "most of its frames cannot be decoded");
        if (status == AVERROR_EOF)
            return d->n_frames ? status : media_refuse(cause, "it has no frame");
        if (status == AVERROR(ENOMEM) || d->input.is_cancelled)
            return media_fail(cause, status);
        status = status == AVERROR(EAGAIN) ? send_packet(d) : 0;
        if (status < 0)
            return status;
    }
}

static int decode_next(MediaDecoder *d, AVFrame **frame)
{
    *frame = av_frame_alloc();
    if (!*frame)
        return media_fail(&d->input.cause, AVERROR(ENOMEM));
    int status = decode(d, *frame);
    while (status >= 0 && d->n_frames <= d->n_to_pass)
        status = decode(d, *frame);
    if (status < 0)
        av_frame_free(frame);
    return status;
}

static int queue_frame(MediaDecoder *d)
{
    AVFrame *frame;
    const int status =
        decode_next(d, &frame) ?: av_thread_message_queue_send(d->queue, (void *)&frame, 0);
    if (status < 0)
        av_frame_free(&frame);
    return status;
}

static void *run(void *argument)
{
    MediaDecoder *d = argument;
    int status;
    vh_thread_setup("decode");
    do
        status = queue_frame(d);
    while (status >= 0);
    av_thread_message_queue_set_err_recv(d->queue, status);
    return NULL;
}

static void free_queued(void *message)
{
    av_frame_free((AVFrame **)message);
}

static int start_decoding(MediaDecoder *d)
{
    VhText *cause = &d->input.cause;
    d->packet = av_packet_alloc();
    if (!d->packet ||
        av_thread_message_queue_alloc(&d->queue, QUEUED_FRAMES, sizeof(AVFrame *)) < 0)
        return media_fail(cause, AVERROR(ENOMEM));
    av_thread_message_queue_set_free_func(d->queue, free_queued);
    const int status = open_codec(d);
    if (status < 0 || d->n_threads)
        return status;
    d->has_thread = vh_thread_start(&d->thread, run, d) == 0;
    return d->has_thread ? 0 : media_refuse(cause, "no thread can be started to decode it");
}

static int open_input(MediaDecoder *d, const MediaSource *source, double seek)
{
    MediaInput *in = &d->input;
    const int status = media_input_open(in, source);
    if (status == 0 && (seek > 0 || in->flags.start != AV_NOPTS_VALUE))
        media_input_seek(in, seek > 0 ? llround(seek * AV_TIME_BASE) : in->flags.start);
    return status;
}

static bool filters_need_hardware(const MediaInput *in)
{
    return in->flags.hwaccel && in->source.filter && in->flags.hwaccel_format != AV_PIX_FMT_NONE;
}

/* A user's own hardware frames differ from software's, so the graph cannot go on after the first.
 */
static bool may_start_over(const MediaDecoder *d, int status)
{
    if (status == AVERROR_EXIT || status == AVERROR(ETIMEDOUT) || was_interrupted())
        return false;
    if (d->stream)
        return status != AVERROR_EOF || !d->n_read;
    return status != AVERROR_EOF && d->decoding == MEDIA_STRICT && d->uses_hardware &&
           (has_chosen_hardware(d) || (!d->n_read && !filters_need_hardware(&d->input)));
}

static int start_over(MediaDecoder *d, int failure)
{
    const bool keeps_hardware =
        d->stream && failure == MEDIA_UNCUTTABLE && !media_stream_is_refused(d->stream);
    const char *way = keeps_hardware || !d->uses_hardware ? "one decoder" : "software decoding";
    av_log(NULL, AV_LOG_INFO, "%s is left to %s from frame %" PRId64 ".\n",
           d->input.source.location, way, d->n_read);
    const bool has_own_device = d->input.flags.hwaccel;
    media_decoder_close(d);
    const MediaDecoder old = *d;
    *d = (MediaDecoder){.uses_hardware = old.uses_hardware && keeps_hardware,
                        .mixes_frames = old.mixes_frames,
                        .device = has_own_device ? NULL : old.device,
                        .decoding = old.decoding,
                        .n_read = old.n_read,
                        .n_to_pass = old.n_read};
    return open_input(d, &old.input.source, 0) ?: start_decoding(d);
}

/* Its pieces' times have been seen to rise, and FFmpeg then goes by them alone. */
static int read_from_pieces(MediaDecoder *d, AVFrame **frame)
{
    AVRational rate;
    int status = media_stream_read(d->stream, frame, &rate);
    if (status < 0)
        return status;
    (*frame)->best_effort_timestamp = (*frame)->pts;
    status = complete_frame(d, *frame, rate);
    if (status < 0)
        av_frame_free(frame);
    return status;
}

int media_decoder_read(MediaDecoder *d, AVFrame **frame)
{
    *frame = d->first;
    d->first = NULL;
    while (!*frame) {
        if (!d->failure)
            d->failure = d->stream      ? read_from_pieces(d, frame)
                         : d->n_threads ? decode_next(d, frame)
                                        : av_thread_message_queue_recv(d->queue, (void *)frame, 0);
        if (d->failure && !may_start_over(d, d->failure))
            return d->failure;
        d->n_read += !d->failure;
        d->failure = d->failure ? start_over(d, d->failure) : 0;
    }
    return 0;
}

static int await_first_frame(MediaDecoder *d)
{
    AVFrame *frame;
    const int status = media_decoder_read(d, &frame);
    d->first = frame;
    return status;
}

static int open_alone(MediaDecoder *d, const MediaSource *source, double seek)
{
    const int status = open_input(d, source, seek);
    if (status < 0)
        return status;
    d->uses_hardware = d->input.flags.hwaccel &&
                       (d->decoding != MEDIA_IN_SOFTWARE || filters_need_hardware(&d->input));
    d->failure = start_decoding(d);
    return await_first_frame(d);
}

int media_decoder_open(MediaDecoder *d, const MediaSource *source, MediaDecoding decoding,
                       MediaDevices *devices)
{
    *d = (MediaDecoder){.decoding = decoding, .devices = devices};
    return open_alone(d, source, 0);
}

/* Each thread decodes a frame beyond the last that is read. */
int media_decoder_open_at(MediaDecoder *d, const MediaSource *source, MediaDevices *devices,
                          double seek, int64_t n_frames)
{
    enum { MOST_THREADS = 16 };
    const int64_t useful = VH_MIN(VH_DIV_UP(n_frames, MEDIA_FRAMES_A_THREAD), MOST_THREADS);
    *d = (MediaDecoder){.decoding = MEDIA_IN_SOFTWARE,
                        .devices = devices,
                        .n_threads = (int)VH_MIN(useful, vh_usable_cores())};
    return open_alone(d, source, seek);
}

int media_decoder_join(MediaDecoder *d, const MediaSource *source, MediaDevices *devices,
                       MediaPool *pool)
{
    *d = (MediaDecoder){.decoding = MEDIA_STRICT, .devices = devices, .pool = pool};
    MediaInput *in = &d->input;
    const int status = open_input(d, source, 0);
    if (status < 0)
        return status;
    d->uses_hardware = in->flags.hwaccel || (in->info.suits_hardware && media_pool_has_gpus(pool));
    if (media_may_cut(in) && (d->uses_hardware || media_pool_cuts_for_software(pool)))
        d->stream = media_stream_open(pool, in, &d->clock, d->uses_hardware);
    if (!d->stream && !has_chosen_hardware(d))
        d->failure = start_decoding(d);
    return 0;
}

bool media_decoder_needs_gpu(const MediaDecoder *d)
{
    return has_chosen_hardware(d);
}

bool media_decoder_needs_cores(const MediaDecoder *d)
{
    return !d->uses_hardware && d->input.stream->codecpar->codec_id != AV_CODEC_ID_RAWVIDEO;
}

void media_decoder_offer_cores(MediaDecoder *d)
{
    if (d->stream)
        media_stream_offer_cores(d->stream);
}

/* Users' filters want frames in host memory. */
int media_decoder_await(MediaDecoder *d, int gpu)
{
    const bool has_waited = has_chosen_hardware(d);
    if (has_waited) {
        d->device = media_pool_device(d->pool, gpu);
        d->uses_hardware = d->device;
        d->mixes_frames = d->device && !d->input.source.filter;
    }
    if (d->stream)
        media_stream_set_gpu(d->stream, gpu, d->mixes_frames);
    else if (has_waited)
        d->failure = start_decoding(d);
    return await_first_frame(d);
}

void media_decoder_stop(MediaDecoder *d)
{
    media_stream_close(d->stream);
    d->stream = NULL;
    if (!d->has_thread)
        return;
    d->input.is_cancelled = true;
    av_thread_message_queue_set_err_send(d->queue, AVERROR_EXIT);
    vh_thread_join(d->thread);
    d->has_thread = false;
}

void media_decoder_close(MediaDecoder *d)
{
    media_decoder_stop(d);
    av_frame_free(&d->first);
    av_thread_message_queue_free(&d->queue);
    avcodec_free_context(&d->codec);
    av_packet_free(&d->packet);
    media_input_close(&d->input);
}
