/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/decoder.h"

#include "tools/media/frames.h"
#include "tools/media/messages.h"

enum { QUEUED_FRAMES = 3 };

static int open_codec(MediaDecoder *d, MediaDevices *devices)
{
    MediaInput *in = &d->input;
    const enum AVCodecID id = in->stream->codecpar->codec_id;
    const AVCodec *codec =
        d->uses_hardware ? media_hardware_decoder(&in->flags, id) : avcodec_find_decoder(id);
    if (!codec)
        return media_refuse(&in->cause, "this build has no decoder for %s", avcodec_get_name(id));
    media_clear_error();
    d->codec = avcodec_alloc_context3(codec);
    int status =
        d->codec ? avcodec_parameters_to_context(d->codec, in->stream->codecpar) : AVERROR(ENOMEM);
    if (status >= 0 && d->uses_hardware)
        status = media_attach_device(d->codec, devices, &in->flags);
    if (status < 0)
        return media_fail(&in->cause, status);
    d->device = d->codec->hw_device_ctx;
    d->uses_hardware = d->device;
    d->codec->pkt_timebase = in->stream->time_base;
    d->codec->thread_count = 0;
    d->codec->apply_cropping = 0;
    media_watch_decoder(d->codec, &d->warned);
    AVDictionary *options = NULL;
    av_dict_copy(&options, in->flags.codec_options, 0);
    status = avcodec_open2(d->codec, codec, &options);
    av_dict_free(&options);
    /* Beside the queue, one frame waits to enter it, and the graph keeps one. */
    if (d->uses_hardware)
        d->codec->extra_hw_frames = FFMAX(d->codec->extra_hw_frames, 0) + QUEUED_FRAMES + 2;
    return status < 0 ? media_fail(&in->cause, status) : 0;
}

static int complete_frame(MediaDecoder *d, AVFrame *frame)
{
    MediaInput *in = &d->input;
    int status = 0;
    media_clear_error();
    if (frame->hw_frames_ctx && frame->format != in->flags.hwaccel_format)
        status = media_download(frame, in->flags.hwaccel_format);
    if (status >= 0)
        status = media_shape_frame(frame, in);
    media_retime_frame(&d->clock, in, d->codec, frame);
    d->n_frames++;
    return status < 0 ? media_fail(&in->cause, status) : 0;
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

/* As ffmpeg does, it passes over what cannot be decoded, unless that is two thirds of all. */
static int decode(MediaDecoder *d, AVFrame *frame)
{
    VhText *cause = &d->input.cause;
    for (;;) {
        int status = avcodec_receive_frame(d->codec, frame);
        d->n_errors += status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF;
        if (d->is_strict && d->uses_hardware &&
            (d->warned || d->n_errors || frame->decode_error_flags ||
             frame->flags & AV_FRAME_FLAG_CORRUPT))
            return media_refuse(cause, "the hardware decoder met an error");
        if (status >= 0)
            return complete_frame(d, frame);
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

static int queue_frame(MediaDecoder *d)
{
    AVFrame *frame = av_frame_alloc();
    int status = frame ? decode(d, frame) : media_fail(&d->input.cause, AVERROR(ENOMEM));
    if (status >= 0)
        status = av_thread_message_queue_send(d->queue, (void *)&frame, 0);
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

int media_decoder_open(MediaDecoder *d, const MediaSource *source, MediaDecoding decoding,
                       MediaDevices *devices, double seek)
{
    *d = (MediaDecoder){.packet = av_packet_alloc(), .is_strict = decoding == MEDIA_STRICT};
    MediaInput *in = &d->input;
    int status = media_input_open(in, source);
    if (status < 0)
        return status;
    if (!d->packet ||
        av_thread_message_queue_alloc(&d->queue, QUEUED_FRAMES, sizeof(AVFrame *)) < 0)
        return media_fail(&in->cause, AVERROR(ENOMEM));
    av_thread_message_queue_set_free_func(d->queue, free_queued);
    if (seek > 0 || in->flags.start != AV_NOPTS_VALUE)
        media_input_seek(in, seek > 0 ? llround(seek * AV_TIME_BASE) : in->flags.start);
    const bool needs_hardware = source->filter && in->flags.hwaccel_format != AV_PIX_FMT_NONE;
    d->uses_hardware = in->flags.hwaccel && (decoding != MEDIA_IN_SOFTWARE || needs_hardware);
    status = open_codec(d, devices);
    if (status == 0)
        status = queue_frame(d);
    if (status < 0)
        return status;
    d->has_thread = vh_thread_start(&d->thread, run, d) == 0;
    return d->has_thread ? 0 : media_refuse(&in->cause, "no thread can be started to decode it");
}

int media_decoder_read(MediaDecoder *d, AVFrame **frame)
{
    return av_thread_message_queue_recv(d->queue, (void *)frame, 0);
}

void media_decoder_stop(MediaDecoder *d)
{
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
    av_thread_message_queue_free(&d->queue);
    avcodec_free_context(&d->codec);
    av_packet_free(&d->packet);
    media_input_close(&d->input);
}
