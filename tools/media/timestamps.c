/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/timestamps.h"

/* ffmpeg's -dts_delta_threshold and -dts_error_threshold. */
#define LONGEST_GAP (10LL * AV_TIME_BASE)
#define IMPLAUSIBLE_GAP (30LL * 3600 * AV_TIME_BASE)

static int64_t microseconds(const AVPacket *packet, int64_t ticks)
{
    return av_rescale_q(ticks, packet->time_base, AV_TIME_BASE_Q);
}

static void shift(AVPacket *packet, int64_t by_microseconds)
{
    const int64_t ticks = av_rescale_q(by_microseconds, AV_TIME_BASE_Q, packet->time_base);
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, ticks);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, ticks);
}

static int64_t gap_to(const MediaClock *clock, const AVPacket *packet, int64_t ticks)
{
    return av_clip64(av_sat_sub64(microseconds(packet, ticks), clock->next_dts), -INT64_MAX,
                     INT64_MAX);
}

/* A jump is closed where the format allows jumps. Elsewhere a wild timestamp is dropped. */
static void mend_gap(MediaClock *clock, const MediaInput *in, AVPacket *packet)
{
    const int64_t gap = gap_to(clock, packet, packet->dts);
    if (!(in->file->iformat->flags & AVFMT_TS_DISCONT)) {
        if (llabs(gap) > IMPLAUSIBLE_GAP)
            packet->dts = AV_NOPTS_VALUE;
        if (llabs(gap_to(clock, packet, packet->pts)) > IMPLAUSIBLE_GAP)
            packet->pts = AV_NOPTS_VALUE;
    } else if (llabs(gap) > LONGEST_GAP ||
               av_sat_sub64(clock->dts, microseconds(packet, packet->dts)) > AV_TIME_BASE / 10) {
        clock->jumps = av_sat_sub64(clock->jumps, gap);
        shift(packet, -gap);
    }
}

static int64_t duration_of_fields(int count, AVRational frame_rate, AVRational time_base)
{
    if (!frame_rate.num || !frame_rate.den)
        return 0;
    return av_rescale_q(count, av_inv_q(av_mul_q(frame_rate, (AVRational){2, 1})), time_base);
}

static int64_t packet_duration(const AVStream *stream, const AVPacket *packet)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(stream->codecpar->codec_id);
    const AVCodecParserContext *parser = av_stream_get_parser(stream);
    const bool counts_fields = codec && codec->props & AV_CODEC_PROP_FIELDS && parser;
    if (packet->duration)
        return microseconds(packet, packet->duration);
    return duration_of_fields(counts_fields ? 1 + parser->repeat_pict : 2,
                              stream->codecpar->framerate, AV_TIME_BASE_Q);
}

static int64_t guess_first_dts(const AVStream *stream, const AVPacket *packet)
{
    const int64_t delay = duration_of_fields(2 * stream->codecpar->video_delay,
                                             stream->avg_frame_rate, AV_TIME_BASE_Q);
    return av_sat_sub64(packet->pts == AV_NOPTS_VALUE ? 0 : microseconds(packet, packet->pts),
                        delay);
}

void media_retime_packet(MediaClock *clock, const MediaInput *in, AVPacket *packet)
{
    packet->time_base = in->stream->time_base;
    if (in->file->iformat->flags & AVFMT_NOTIMESTAMPS) {
        packet->pts = packet->dts = AV_NOPTS_VALUE;
        return;
    }
    /* One after the other, as each is rounded. */
    shift(packet, in->offset);
    shift(packet, clock->jumps);
    if (clock->has_packet && packet->dts != AV_NOPTS_VALUE)
        mend_gap(clock, in, packet);
    clock->dts = packet->dts != AV_NOPTS_VALUE ? microseconds(packet, packet->dts)
                 : clock->has_packet           ? clock->next_dts
                                               : guess_first_dts(in->stream, packet);
    clock->next_dts = av_sat_add64(clock->dts, packet_duration(in->stream, packet));
    clock->has_packet = true;
}

/* The first that is known, in ffmpeg's order of trust. A duration of 1 is often made up. */
static int64_t frame_duration(const MediaClock *clock, const MediaInput *in, AVRational coded_rate,
                              const AVFrame *frame)
{
    const int64_t step = clock->has_frame ? av_sat_sub64(frame->pts, clock->pts) : 0;
    const int64_t coded = duration_of_fields(frame->repeat_pict + 2, coded_rate, frame->time_base);
    const int64_t stated = frame->duration == 1 && step > 2 ? 0 : frame->duration;
    const int64_t guesses[] = {
        in->file->iformat->flags & AVFMT_NOTIMESTAMPS ? coded : stated,
        step,
        frame->duration,
        coded,
        duration_of_fields(2, in->stream->avg_frame_rate, frame->time_base),
        clock->duration,
    };
    for (size_t i = 0; i < sizeof guesses / sizeof *guesses; i++)
        if (guesses[i] > 0)
            return guesses[i];
    return 1;
}

void media_retime_frame(MediaClock *clock, const MediaInput *in, AVRational coded_rate,
                        AVFrame *frame)
{
    const bool has_rate = in->flags.rate.num;
    frame->time_base = has_rate ? av_inv_q(in->flags.rate) : in->stream->time_base;
    frame->duration = has_rate ? 1 : frame->duration;
    frame->pts = has_rate || frame->best_effort_timestamp == AV_NOPTS_VALUE
                     ? av_sat_add64(clock->pts, clock->duration)
                     : frame->best_effort_timestamp;
    clock->duration = has_rate ? 1 : frame_duration(clock, in, coded_rate, frame);
    clock->pts = frame->pts;
    clock->has_frame = true;
}
