/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "vmaf_hip_heif_parts.h"

int ff_vmaf_hip_heif_open_parts(AVFormatContext *s, AVFormatContext **parts)
{
    const int64_t ret = avio_seek(s->pb, 0, SEEK_SET);

    if (ret < 0)
        return (int)ret;
    *parts = avformat_alloc_context();
    if (!*parts)
        return AVERROR(ENOMEM);
    (*parts)->pb = s->pb;
    (*parts)->interrupt_callback = s->interrupt_callback;
    (*parts)->max_streams = s->max_streams;
    return avformat_open_input(parts, s->url, av_find_input_format("mov"), NULL);
}

static int open_decoder(AVFormatContext *s, const AVStream *stream, int flags,
                        AVCodecContext **decoder)
{
    const AVCodec *codec = avcodec_find_decoder(stream->codecpar->codec_id);
    int ret;

    if (!codec) {
        av_log(s, AV_LOG_ERROR, "This build has no decoder for %s.\n",
               avcodec_get_name(stream->codecpar->codec_id));
        return AVERROR_DECODER_NOT_FOUND;
    }
    *decoder = avcodec_alloc_context3(codec);
    if (!*decoder)
        return AVERROR(ENOMEM);
    (*decoder)->thread_count = 0;
    (*decoder)->thread_type = FF_THREAD_SLICE;
    (*decoder)->flags |= flags;
    ret = avcodec_parameters_to_context(*decoder, stream->codecpar);
    return ret < 0 ? ret : avcodec_open2(*decoder, codec, NULL);
}

int ff_vmaf_hip_heif_decode_item(AVFormatContext *s, const AVStream *stream, const AVPacket *packet,
                                 AVFrame *frame)
{
    AVCodecContext *decoder = NULL;
    int ret = open_decoder(s, stream, AV_CODEC_FLAG_LOW_DELAY, &decoder);

    if (ret >= 0)
        ret = avcodec_send_packet(decoder, packet);
    if (ret >= 0)
        ret = avcodec_send_packet(decoder, NULL);
    if (ret >= 0)
        ret = avcodec_receive_frame(decoder, frame);
    avcodec_free_context(&decoder);
    return ret == AVERROR_EOF ? AVERROR_INVALIDDATA : ret;
}

int ff_vmaf_hip_heif_track_open(AVFormatContext *s, VmafHipHeifTrack *track, int64_t id)
{
    const int ret = ff_vmaf_hip_heif_open_parts(s, &track->parts);

    if (ret < 0)
        return ret;
    for (unsigned i = 0; i < track->parts->nb_streams; i++) {
        AVStream *stream = track->parts->streams[i];

        if (!track->stream && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            stream->nb_frames > 1 && (id < 0 || stream->id == id))
            track->stream = stream;
        else
            stream->discard = AVDISCARD_ALL;
    }
    if (!track->stream)
        return AVERROR_INVALIDDATA;
    track->packet = av_packet_alloc();
    return track->packet ? open_decoder(s, track->stream, 0, &track->decoder) : AVERROR(ENOMEM);
}

int ff_vmaf_hip_heif_track_read(VmafHipHeifTrack *track, AVFrame *frame)
{
    int ret;

    while ((ret = avcodec_receive_frame(track->decoder, frame)) == AVERROR(EAGAIN)) {
        ret = av_read_frame(track->parts, track->packet);
        if (ret == AVERROR_EOF)
            ret = avcodec_send_packet(track->decoder, NULL);
        else if (ret >= 0 && track->packet->stream_index == track->stream->index)
            ret = avcodec_send_packet(track->decoder, track->packet);
        av_packet_unref(track->packet);
        if (ret < 0)
            break;
    }
    return ret;
}

void ff_vmaf_hip_heif_track_close(VmafHipHeifTrack *track)
{
    av_packet_free(&track->packet);
    avcodec_free_context(&track->decoder);
    avformat_close_input(&track->parts);
}
