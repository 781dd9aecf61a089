/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/pieces.h"

#include "tools/media/nal.h"

/* A GOP beyond either would keep the other decoders waiting, and is better decoded as it comes. */
enum { MOST_BYTES = 256 << 20, MOST_PACKETS = 4096 };

static bool has_nal_units(const AVCodecParameters *p)
{
    return p->codec_id == AV_CODEC_ID_H264 || p->codec_id == AV_CODEC_ID_HEVC;
}

/* For H.264 at 4:4:4, FFmpeg follows a fault of old x264 that only the first packet tells of. */
bool media_may_cut(const MediaInput *in)
{
    const AVCodecParameters *p = in->stream->codecpar;
    if (p->codec_id == AV_CODEC_ID_H264 && p->profile == AV_PROFILE_H264_HIGH_444_PREDICTIVE)
        return false;
    return (has_nal_units(p) || p->codec_id == AV_CODEC_ID_VP9 || p->codec_id == AV_CODEC_ID_AV1) &&
           p->format != AV_PIX_FMT_NONE && !in->is_pipe && !in->flags.hwaccel &&
           !in->flags.codec_options && !(in->file->iformat->flags & AVFMT_NOTIMESTAMPS);
}

static int add_packet(MediaPiece *piece, const AVPacket *packet)
{
    AVPacket *copy = av_packet_clone(packet);
    if (!copy || av_dynarray_add_nofree((void *)&piece->packets, &piece->n_packets, copy) < 0) {
        av_packet_free(&copy);
        return AVERROR(ENOMEM);
    }
    piece->bytes += packet->size;
    return 0;
}

static int check_packet(const MediaCutter *c, const AVPacket *packet)
{
    const AVCodecParameters *p = c->input->stream->codecpar;
    const MediaPiece *piece = &c->next;
    if (packet->flags & AV_PKT_FLAG_CORRUPT)
        return AVERROR_INVALIDDATA;
    const bool is_misplaced = !c->has_started ? !(packet->flags & AV_PKT_FLAG_KEY)
                                              : !piece->is_first && packet->pts < piece->start_pts;
    /* A decoder of a later piece would miss these. */
    const bool sets_parameters =
        av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) ||
        (has_nal_units(p) && media_inspect_nal_units(packet, p).has_new_parameters);
    return packet->pts == AV_NOPTS_VALUE || is_misplaced || sets_parameters ||
                   piece->bytes > MOST_BYTES || piece->n_packets > MOST_PACKETS
               ? MEDIA_UNCUTTABLE
               : 0;
}

static int read_packet(MediaCutter *c, AVPacket *packet)
{
    int status;
    do {
        status = media_input_read(c->input, packet);
        if (status == 0)
            media_retime_packet(c->clock, c->input, packet);
    } while (status == 0 && !packet->size);
    status = status ?: check_packet(c, packet);
    if (status == 0 && !c->has_started) {
        c->next = (MediaPiece){.is_first = true, .start_pts = packet->pts};
        c->latest_pts = packet->pts;
        c->has_started = true;
    }
    return status ?: add_packet(&c->next, packet);
}

static int by_value(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const int64_t *)a, *(const int64_t *)b);
}

/* An edit list hides the frames of discarded packets. Frames of one time have no known order. */
static int list_frames(MediaPiece *piece)
{
    piece->pts = av_malloc_array(piece->n_packets, sizeof *piece->pts);
    if (!piece->pts)
        return AVERROR(ENOMEM);
    for (int i = 0; i < piece->n_packets; i++) {
        const AVPacket *packet = piece->packets[i];
        if (!(packet->flags & AV_PKT_FLAG_DISCARD) && packet->pts >= piece->start_pts &&
            packet->pts < piece->end_pts)
            piece->pts[piece->n_frames++] = packet->pts;
    }
    qsort(piece->pts, piece->n_frames, sizeof *piece->pts, by_value);
    for (int i = 1; i < piece->n_frames; i++)
        if (piece->pts[i] == piece->pts[i - 1])
            return MEDIA_UNCUTTABLE;
    return 0;
}

/* After the keyframe come its leading pictures, if any, and then one trailing picture. */
static int start_next(MediaPiece *next, MediaPiece *piece, int key, const AVCodecParameters *p)
{
    const bool is_closed =
        piece->n_packets == key + 2 &&
        (!has_nal_units(p) || media_inspect_nal_units(piece->packets[key], p).is_idr);
    int status = 0;
    next->start_pts = piece->end_pts = piece->packets[key]->pts;
    for (int i = key; i < piece->n_packets && status == 0; i++)
        status = add_packet(next, piece->packets[i]);
    next->n_shared = is_closed ? 0 : next->n_packets;
    while (is_closed && piece->n_packets > key)
        av_packet_free(&piece->packets[--piece->n_packets]);
    return status;
}

static bool may_start_piece(const MediaCutter *c, const AVPacket *packet)
{
    return (packet->flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_DISCARD)) == AV_PKT_FLAG_KEY &&
           packet->pts > c->latest_pts && c->next.n_packets > c->least_frames;
}

int media_cut_piece(MediaCutter *c, MediaPiece *piece)
{
    *piece = (MediaPiece){0};
    if (c->has_started && !c->next.n_packets)
        return AVERROR_EOF;
    AVPacket *packet = av_packet_alloc();
    int key = 0, status = packet ? 0 : AVERROR(ENOMEM);
    for (bool is_complete = false; status == 0 && !is_complete;) {
        status = read_packet(c, packet);
        if (status < 0)
            break;
        is_complete = key && packet->pts > c->next.packets[key]->pts;
        key = key ?: may_start_piece(c, packet) ? c->next.n_packets - 1 : 0;
        c->latest_pts = FFMAX(c->latest_pts, packet->pts);
    }
    av_packet_free(&packet);
    if (status < 0 && (status != AVERROR_EOF || !c->has_started))
        return status;
    *piece = c->next;
    piece->end_pts = INT64_MAX;
    c->next = (MediaPiece){0};
    status = status == 0 ? start_next(&c->next, piece, key, c->input->stream->codecpar) : 0;
    status = status ?: list_frames(piece);
    if (status < 0)
        media_piece_free(piece);
    return status;
}

void media_piece_free(MediaPiece *piece)
{
    while (piece->n_packets)
        av_packet_free(&piece->packets[--piece->n_packets]);
    av_free((void *)piece->packets);
    av_free(piece->pts);
    *piece = (MediaPiece){0};
}
