/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/input.h"

#include <fcntl.h>
#include <libavformat/vmaf_hip_heif.h>
#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libavutil/time.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/common/signals.h"
#include "tools/media/messages.h"

static bool must_stop(const MediaInput *in)
{
    return in->is_cancelled || in->has_stalled || was_interrupted();
}

/* FFmpeg polls this ten times a second while it waits. A longer gap is no server's doing. */
static int poll_interrupt(void *opaque)
{
    MediaInput *in = opaque;
    const double now = vh_seconds();
    in->waited += fmin(now - in->last_poll, 0.5);
    in->last_poll = now;
    in->has_stalled |=
        !in->is_pipe && in->flags.timeout && in->waited * AV_TIME_BASE > (double)in->flags.timeout;
    return must_stop(in);
}

static void restart_timeout(MediaInput *in)
{
    in->waited = 0;
    in->last_poll = vh_seconds();
}

static int fail(MediaInput *in, int status)
{
    if (in->has_stalled) {
        vh_text_printf(&in->cause, "the server sent no video for %g s (-rw_timeout)",
                       (double)in->flags.timeout / AV_TIME_BASE);
        return AVERROR(ETIMEDOUT);
    }
    if (!must_stop(in) && media_streaming_check(&in->streaming, true, &in->cause) < 0)
        return AVERROR(EIO);
    status = media_fail(&in->cause, must_stop(in) ? AVERROR_EXIT : status);
    if (!strstr(vh_text_string(&in->cause), av_err2str(status)))
        vh_text_printf(&in->cause, " (%s)", av_err2str(status));
    return status;
}

/* FFmpeg's own protocols block in open and read, where no signal reaches them. */
static int read_pipe(void *opaque, uint8_t *buffer, int size)
{
    const MediaInput *in = opaque;
    while (!must_stop(in)) {
        if (poll(&(struct pollfd){in->pipe_descriptor, POLLIN, 0}, 1, 100) <= 0)
            continue;
        const ssize_t count = read(in->pipe_descriptor, buffer, size);
        if (count >= 0)
            return count ? (int)count : AVERROR_EOF;
        if (errno != EAGAIN && errno != EINTR)
            return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

static int open_pipe(MediaInput *in, bool is_stdin)
{
    enum { BUFFER_SIZE = 1 << 16, PIPE_SIZE = 1 << 20 };
    in->pipe_descriptor = is_stdin
                              ? dup(STDIN_FILENO)
                              : open(path_of_location(in->source.location), O_RDONLY | O_NONBLOCK);
    if (in->pipe_descriptor < 0)
        return AVERROR(errno);
    fcntl(in->pipe_descriptor, F_SETPIPE_SZ, PIPE_SIZE);
    uint8_t *buffer = av_malloc(BUFFER_SIZE);
    in->file->pb = in->pipe =
        buffer ? avio_alloc_context(buffer, BUFFER_SIZE, 0, in, read_pipe, NULL, NULL) : NULL;
    if (in->pipe)
        return 0;
    av_free(buffer);
    close(in->pipe_descriptor);
    return AVERROR(ENOMEM);
}

/* A demuxer with this option gives 25 frames a second, unless it is told or finds another rate. */
static bool takes_rate(const AVInputFormat *format)
{
    return format && format->priv_class &&
           av_opt_find((void *)&format->priv_class, "framerate", NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

/* The defaults are those of the ffmpeg program, and of its protocol for pipes. */
static void choose_options(AVDictionary **options, const MediaInput *in,
                           const AVInputFormat *format)
{
    av_dict_set(options, "scan_all_pmts", "1", 0);
    if (in->is_pipe)
        av_dict_set(options, "protocol_whitelist", "fd,crypto,data", 0);
    av_dict_copy(options, in->flags.format_options, 0);
    if (in->flags.rate.num && takes_rate(format)) {
        char rate[32];
        vh_snprintf(rate, sizeof rate, "%d/%d", in->flags.rate.num, in->flags.rate.den);
        av_dict_set(options, "framerate", rate, 0);
    }
}

/* FFmpeg would decode a whole PNG to learn its size. The decoder finds the real format later. */
static void read_png_size(AVFormatContext *file)
{
    uint8_t header[24];
    if (strcmp(file->iformat->name, "png_pipe") != 0 ||
        !(file->pb->seekable & AVIO_SEEKABLE_NORMAL))
        return;
    const bool has_size = avio_read(file->pb, header, sizeof header) == sizeof header &&
                          !memcmp(header + 12, "IHDR", 4);
    AVCodecParameters *p = file->streams[0]->codecpar;
    if (avio_seek(file->pb, 0, SEEK_SET) == 0 && has_size &&
        av_image_check_size(AV_RB32(header + 16), AV_RB32(header + 20), 0, NULL) == 0) {
        p->width = (int)AV_RB32(header + 16);
        p->height = (int)AV_RB32(header + 20);
        p->format = AV_PIX_FMT_RGB24;
    }
}

static int open_file(MediaInput *in)
{
    const AVInputFormat *format = in->flags.format ? av_find_input_format(in->flags.format) : NULL;
    const bool is_stdin = !strcmp(in->source.location, "-");
    AVDictionary *options = NULL;
    if (is_stdin && isatty(STDIN_FILENO))
        return media_refuse(&in->cause, "standard input is a terminal");
    in->file = avformat_alloc_context();
    if (!in->file)
        return fail(in, AVERROR(ENOMEM));
    in->file->interrupt_callback = (AVIOInterruptCB){poll_interrupt, in};
    /* A file that the shell has made our stdin can still be sought in. */
    const bool can_seek = is_stdin && lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0;
    int status = in->is_pipe && !can_seek ? open_pipe(in, is_stdin) : 0;
    choose_options(&options, in, format);
    if (status == 0)
        status = media_streaming_open(&in->streaming, in->flags.rendition, &in->file,
                                      is_stdin ? "fd:" : in->source.location, format, &options);
    if (status == 0)
        status = vmaf_hip_heif_reopen(&in->file);
    status = status < 0 ? fail(in, status) : 0;
    for (const AVDictionaryEntry *e = NULL; status == 0 && (e = av_dict_iterate(options, e));)
        if (av_dict_get(in->flags.format_options, e->key, NULL, 0) &&
            !av_dict_get(in->flags.codec_options, e->key, NULL, 0))
            status = media_refuse(&in->cause, "the flag -%s does not apply to it", e->key);
    av_dict_free(&options);
    return status;
}

/* FFmpeg would decode a frame to learn its format, which the parser tells too. */
static bool is_h264_in_mp4(const AVFormatContext *file, const AVStream *stream)
{
    return stream->codecpar->codec_id == AV_CODEC_ID_H264 && stream->codecpar->width > 0 &&
           av_match_name("mov", file->iformat->name);
}

/* The first of the highest rank. */
static void choose_stream(MediaInput *in)
{
    const Manifest *m = &in->streaming.manifest;
    const int listed = m->count ? m->renditions[in->streaming.rendition].index : 0;
    int chosen = 0;
    for (int i = 0, n_videos = 0; i < (int)in->file->nb_streams; i++) {
        AVStream *stream = in->file->streams[i];
        if (avformat_match_stream_specifier(in->file, stream, "V") <= 0)
            continue;
        if (!in->stream || vmaf_hip_stream_rank(stream) > vmaf_hip_stream_rank(in->stream)) {
            in->stream = stream;
            chosen = n_videos;
        }
        n_videos++;
    }
    for (unsigned i = 0; i < in->file->nb_streams; i++) {
        AVStream *stream = in->file->streams[i];
        /* DASH discards a stream that has ended, and would else repeat its last segment. */
        const bool has_ended = m->is_dash && stream->discard == AVDISCARD_ALL;
        stream->discard = stream == in->stream && !has_ended ? AVDISCARD_NONE : AVDISCARD_ALL;
    }
    if (m->count && !m->is_dash)
        vh_snprintf(in->info.stream, sizeof in->info.stream, "p:%d:V:%d", listed, chosen);
    else
        vh_snprintf(in->info.stream, sizeof in->info.stream, "V:%d", m->count ? listed : chosen);
}

/* As ffmpeg does, it goes on with what is known if the analysis fails. */
static int find_stream(MediaInput *in)
{
    const unsigned count = in->file->nb_streams;
    AVDictionary **options = (AVDictionary **)av_calloc(count + 1, sizeof *options);
    if (!options)
        return fail(in, AVERROR(ENOMEM));
    for (unsigned i = 0; i < count; i++) {
        av_dict_copy(&options[i], in->flags.codec_options, 0);
        if (in->is_glance && is_h264_in_mp4(in->file, in->file->streams[i])) {
            av_dict_set(&options[i], "skip_frame", "all", 0);
            in->file->streams[i]->codecpar->format = AV_PIX_FMT_YUV420P;
        }
    }
    restart_timeout(in);
    avformat_find_stream_info(in->file, options);
    for (unsigned i = 0; i < count; i++) {
        AVStream *stream = in->file->streams[i];
        const AVCodecParserContext *parser = av_stream_get_parser(stream);
        if (in->is_glance && is_h264_in_mp4(in->file, stream))
            stream->codecpar->format = parser ? parser->format : AV_PIX_FMT_NONE;
        av_dict_free(&options[i]);
    }
    av_free((void *)options);
    choose_stream(in);
    if (must_stop(in))
        return fail(in, AVERROR_EXIT);
    if (in->stream && !avcodec_find_decoder(in->stream->codecpar->codec_id))
        return media_refuse(&in->cause, "this build has no decoder for %s",
                            avcodec_get_name(in->stream->codecpar->codec_id));
    if (in->stream && in->stream->codecpar->width > 0)
        return 0;
    if (media_streaming_check(&in->streaming, true, &in->cause) < 0)
        return AVERROR(EIO);
    vh_text_add(&in->cause, "it has no video that can be decoded");
    return in->stream || !in->file->nb_streams ? AVERROR(EINVAL) : AVERROR_STREAM_NOT_FOUND;
}

static const AVPacketSideData *side_data(const AVCodecParameters *p, enum AVPacketSideDataType type)
{
    return av_packet_side_data_get(p->coded_side_data, p->nb_coded_side_data, type);
}

/*
 * These standards fix every sample, and every GPU's decoder takes these formats. FFmpeg can neither
 * turn nor really crop a frame on a GPU, and loses the last row of an odd height's chroma.
 */
static bool suits_hardware(const MediaInput *in)
{
    const AVCodecParameters *p = in->stream->codecpar;
    return (p->codec_id == AV_CODEC_ID_H264 || p->codec_id == AV_CODEC_ID_HEVC ||
            p->codec_id == AV_CODEC_ID_VP9 || p->codec_id == AV_CODEC_ID_AV1) &&
           (p->format == AV_PIX_FMT_YUV420P || p->format == AV_PIX_FMT_YUV420P10LE) &&
           (p->field_order == AV_FIELD_PROGRESSIVE || p->field_order == AV_FIELD_UNKNOWN) &&
           p->height % 2 == 0 && !side_data(p, AV_PKT_DATA_DISPLAYMATRIX) &&
           !side_data(p, AV_PKT_DATA_FRAME_CROPPING) && !media_flags_set_rotation(&in->flags);
}

static void describe(MediaInput *in)
{
    const AVStream *stream = in->stream;
    const AVCodecParameters *p = stream->codecpar;
    MediaInfo *info = &in->info;
    info->width = p->width;
    info->height = p->height;
    info->depth = p->format == AV_PIX_FMT_YUV420P ? 8 : 16;
    info->seconds = stream->duration > 0     ? (double)stream->duration * av_q2d(stream->time_base)
                    : in->file->duration > 0 ? (double)in->file->duration / AV_TIME_BASE
                                             : NAN;
    info->suits_hardware = suits_hardware(in);
    info->pixel_format = p->format;
    info->is_picture =
        vmaf_hip_is_image_sequence(in->file) || vmaf_hip_is_picture_container(in->file);
    in->frame_rate =
        in->flags.rate.num ? in->flags.rate : av_guess_frame_rate(in->file, in->stream, NULL);
    if (in->frame_rate.num &&
        (!takes_rate(in->file->iformat) || av_cmp_q(in->frame_rate, (AVRational){25, 1}))) {
        info->rate[0] = in->frame_rate.num;
        info->rate[1] = in->frame_rate.den;
    }
    const AVPacketSideData *crop = side_data(p, AV_PKT_DATA_FRAME_CROPPING);
    if (crop && crop->size >= sizeof in->crop &&
        (in->flags.cropping == CROP_ALL || in->flags.cropping == CROP_CONTAINER))
        for (int i = 0; i < 4; i++)
            in->crop[i] = AV_RL32(crop->data + 4 * i);
}

/* Where timestamps may jump, ffmpeg counts from the stream in use, and not from the file's start.
 */
static void find_offset(MediaInput *in)
{
    const bool has_start = in->file->start_time != AV_NOPTS_VALUE;
    in->start_time = has_start ? in->file->start_time : 0;
    int64_t zero =
        av_sat_add64(in->start_time, in->flags.start == AV_NOPTS_VALUE ? 0 : in->flags.start);
    if (has_start && in->file->iformat->flags & AVFMT_TS_DISCONT &&
        in->stream->start_time != AV_NOPTS_VALUE) {
        const int64_t own =
            av_rescale_q(in->stream->start_time, in->stream->time_base, AV_TIME_BASE_Q);
        zero = own != in->start_time ? FFMAX(zero, own) : zero;
    }
    in->offset = av_sat_sub64(in->flags.offset, zero);
}

static int open_input(MediaInput *in, const MediaSource *source, bool is_glance)
{
    *in = (MediaInput){*source, .totals = {.first_pts = NAN, .last_pts = NAN},
                       .is_pipe = is_pipe(source->location), .is_glance = is_glance};
    int status = media_flags_parse(&in->flags, source->flags, &in->cause);
    media_clear_error();
    restart_timeout(in);
    if (status == 0)
        status = open_file(in);
    if (status == 0) {
        read_png_size(in->file);
        status = find_stream(in);
    }
    if (status < 0)
        return status;
    describe(in);
    find_offset(in);
    return 0;
}

int media_input_open(MediaInput *in, const MediaSource *source)
{
    return open_input(in, source, false);
}

int media_input_glance(MediaInput *in, const MediaSource *source)
{
    return open_input(in, source, true);
}

static void count_packet(MediaTotals *totals, const AVPacket *packet)
{
    const double pts = packet->pts == AV_NOPTS_VALUE ? NAN : (double)packet->pts;
    totals->count++;
    totals->bytes += packet->size;
    totals->durations += (double)packet->duration;
    totals->first_pts = fmin(totals->first_pts, pts);
    totals->last_pts = fmax(totals->last_pts, pts);
}

int media_input_read(MediaInput *in, AVPacket *packet)
{
    int status;
    restart_timeout(in);
    do {
        av_packet_unref(packet);
        status = av_read_frame(in->file, packet);
        if (status == AVERROR(EAGAIN))
            av_usleep(10000);
        if (must_stop(in) || status == AVERROR(ENOMEM))
            return fail(in, status);
    } while (status == AVERROR(EAGAIN) ||
             (status >= 0 && packet->stream_index != in->stream->index));
    if (media_streaming_check(&in->streaming, status < 0, &in->cause) < 0)
        return AVERROR(EIO);
    if (status >= 0 && av_packet_get_side_data(packet, AV_PKT_DATA_ENCRYPTION_INFO, NULL))
        return media_refuse(&in->cause,
                            "it is encrypted, and needs the input flag -%sdecryption_key",
                            in->streaming.manifest.is_dash ? "cenc_" : "");
    if (status < 0 && status != AVERROR_EOF)
        av_log(in->file, AV_LOG_WARNING, "Reading ends here: %s\n", av_err2str(status));
    in->totals.has_end = status < 0;
    if (status >= 0)
        count_packet(&in->totals, packet);
    return status < 0 ? AVERROR_EOF : 0;
}

/* Where a container seeks by decoding time, ffmpeg leaves room for reordered frames. */
void media_input_seek(MediaInput *in, int64_t microseconds)
{
    bool reorders = false;
    for (unsigned i = 0; i < in->file->nb_streams; i++)
        reorders |= in->file->streams[i]->codecpar->video_delay > 0;
    if (reorders && !(in->file->iformat->flags & AVFMT_SEEK_TO_PTS))
        microseconds -= 3 * AV_TIME_BASE / 23;
    const int64_t time = av_sat_add64(in->start_time, microseconds);
    in->totals.has_seek = true;
    in->stream->discard = AVDISCARD_NONE;
    restart_timeout(in);
    avformat_seek_file(in->file, -1, INT64_MIN, time, time, 0);
}

/* Containers round timestamps, so the stated rate counts where they bear it out. */
static MediaSize size_of(const MediaInput *in)
{
    const MediaTotals *t = &in->totals;
    const double tick = av_q2d(in->stream->time_base), rate = av_q2d(in->stream->avg_frame_rate);
    const double stated = t->count / rate;
    double seconds = (t->last_pts - t->first_pts) * tick * t->count / (t->count - 1);
    if (!(seconds > 0))
        seconds = isfinite(stated) ? stated : t->durations * tick;
    else if (fabs(stated - seconds) < 0.5 / rate)
        seconds = stated;
    const double coded =
        vmaf_hip_is_joined_heif(in->file) ? (double)avio_size(in->file->pb) : t->bytes;
    const double bytes = t->has_end && !t->has_seek ? coded : NAN;
    return (MediaSize){bytes, seconds > 0 ? bytes * 8 / 1000 / seconds : NAN};
}

MediaSize media_input_size(const MediaInput *in)
{
    if (in->is_pipe || (in->totals.has_end && !in->totals.has_seek))
        return size_of(in);
    MediaInput again;
    AVPacket *packet = av_packet_alloc();
    int status = media_input_open(&again, &in->source);
    while (status == 0 && packet)
        status = media_input_read(&again, packet);
    const MediaSize size = status == AVERROR_EOF ? size_of(&again) : (MediaSize){NAN, NAN};
    av_packet_free(&packet);
    media_input_close(&again);
    return size;
}

void media_input_close(MediaInput *in)
{
    avformat_close_input(&in->file);
    if (in->pipe) {
        close(in->pipe_descriptor);
        av_freep((void *)&in->pipe->buffer);
        avio_context_free(&in->pipe);
    }
    media_streaming_free(&in->streaming);
    media_flags_free(&in->flags);
    vh_text_free(&in->cause);
}
