/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * @file
 * Give the primary picture or the animation of an AVIF or HEIC file whole, with its alpha, decoded.
 */

#include "libavutil/mem.h"

#include "avformat.h"
#include "demux.h"
#include "internal.h"
#include "version.h"
#include "vmaf_hip_heif.h"
#include "vmaf_hip_heif_alpha.h"
#include "vmaf_hip_heif_canvas.h"
#include "vmaf_hip_heif_parts.h"

#define HAS_ALPHA_MODE (LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(60, 11, 100))

/* One of the two is set. */
typedef struct Item {
    const AVStream *stream;
    const AVStreamGroup *group;
} Item;

typedef struct HeifContext {
    AVFormatContext *parts;                     /* the mov demuxer's view of the file */
    AVPacket **packets;                         /* by stream */
    VmafHipHeifTrack colour_track, alpha_track; /* of an animation */
    VmafHipHeifAlpha alpha;
    AVFrame *canvas, *tile;
} HeifContext;

/* With an `id` of -1, the primary one. */
static Item find_item(const AVFormatContext *parts, int64_t id)
{
    for (unsigned i = 0; i < parts->nb_stream_groups; i++) {
        const AVStreamGroup *group = parts->stream_groups[i];

        if (group->type == AV_STREAM_GROUP_PARAMS_TILE_GRID && group->params.tile_grid->nb_tiles &&
            (id < 0 ? group->disposition & AV_DISPOSITION_DEFAULT : group->id == id))
            return (Item){.group = group};
    }
    for (unsigned i = 0; i < parts->nb_streams; i++) {
        const AVStream *stream = parts->streams[i];

        if (id < 0 ? stream->disposition & AV_DISPOSITION_DEFAULT : stream->id == id)
            return (Item){.stream = stream};
    }
    return (Item){0};
}

static int read_parts(HeifContext *h)
{
    AVPacket *packet = av_packet_alloc();
    int ret;

    h->packets = (AVPacket **)av_calloc(h->parts->nb_streams, sizeof(*h->packets));
    ret = packet && h->packets ? 0 : AVERROR(ENOMEM);
    while (ret >= 0 && (ret = av_read_frame(h->parts, packet)) >= 0) {
        if (!h->packets[packet->stream_index] && !(packet->flags & AV_PKT_FLAG_CORRUPT)) {
            h->packets[packet->stream_index] = av_packet_clone(packet);
            ret = h->packets[packet->stream_index] ? 0 : AVERROR(ENOMEM);
        }
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    return ret == AVERROR_EOF ? 0 : ret;
}

/* The first tile that is not alpha gives the canvas its format. */
static int paste_decoded(HeifContext *h, const AVStream *stream, int x, int y, bool as_alpha)
{
    AVFrame *canvas = h->canvas, *tile = h->tile;
    int ret = 0;

    if (!canvas->buf[0]) {
        canvas->width = canvas->width ? canvas->width : tile->width;
        canvas->height = canvas->height ? canvas->height : tile->height;
        ret = ff_vmaf_hip_canvas_init(canvas, tile, h->alpha.id >= 0);
    }
    /* HEVC's alpha has the full range, whatever its encoder has flagged. */
    if (as_alpha && stream->codecpar->codec_id != AV_CODEC_ID_AV1)
        tile->color_range = AVCOL_RANGE_JPEG;
#if HAS_ALPHA_MODE
    if (as_alpha)
        canvas->alpha_mode =
            h->alpha.is_premultiplied ? AVALPHA_MODE_PREMULTIPLIED : AVALPHA_MODE_STRAIGHT;
#endif
    canvas->decode_error_flags |= tile->decode_error_flags;
    return ret < 0 ? ret : ff_vmaf_hip_canvas_paste(canvas, tile, x, y, as_alpha);
}

static int paste_tile(AVFormatContext *s, const AVStream *stream, int x, int y, bool as_alpha)
{
    HeifContext *h = s->priv_data;
    int ret;

    if (!h->packets[stream->index]) {
        av_log(s, AV_LOG_ERROR, "The file lacks a tile of the picture, or its alpha.\n");
        return AVERROR_INVALIDDATA;
    }
    ret = ff_vmaf_hip_heif_decode_item(s, stream, h->packets[stream->index], h->tile);
    return ret < 0 ? ret : paste_decoded(h, stream, x, y, as_alpha);
}

static int paste_item(AVFormatContext *s, Item item, bool as_alpha)
{
    const AVStreamGroupTileGrid *grid = item.group ? item.group->params.tile_grid : NULL;
    int ret = 0;

    if (!grid)
        return paste_tile(s, item.stream, 0, 0, as_alpha);
    for (unsigned i = 0; i < grid->nb_tiles && ret >= 0; i++)
        ret = paste_tile(s, item.group->streams[grid->offsets[i].idx],
                         grid->offsets[i].horizontal - grid->horizontal_offset,
                         grid->offsets[i].vertical - grid->vertical_offset, as_alpha);
    return ret;
}

static bool has_same_size(Item a, Item b)
{
    const Item items[2] = {a, b};
    int sizes[2][2];

    for (int i = 0; i < 2; i++) {
        const AVStreamGroup *group = items[i].group;

        sizes[i][0] = group ? group->params.tile_grid->width : items[i].stream->codecpar->width;
        sizes[i][1] = group ? group->params.tile_grid->height : items[i].stream->codecpar->height;
    }
    return sizes[0][0] == sizes[1][0] && sizes[0][1] == sizes[1][1];
}

static int check_alpha(AVFormatContext *s, Item picture, Item alpha)
{
    const HeifContext *h = s->priv_data;

    if (h->alpha.id < 0)
        return 0;
    if ((!alpha.stream && !alpha.group) || !has_same_size(picture, alpha)) {
        av_log(s, AV_LOG_ERROR, "The picture's alpha is missing, or has another size.\n");
        return AVERROR_PATCHWELCOME;
    }
    if (h->alpha.is_premultiplied && !HAS_ALPHA_MODE) {
        av_log(s, AV_LOG_ERROR, "Premultiplied alpha needs FFmpeg 8.1.\n");
        return AVERROR_PATCHWELCOME;
    }
    return 0;
}

static int paint_picture(AVFormatContext *s, Item *picture)
{
    HeifContext *h = s->priv_data;
    Item alpha = {0};
    int ret;

    *picture = find_item(h->parts, -1);
    if (!picture->stream && !picture->group) {
        av_log(s, AV_LOG_ERROR, "The file's primary picture is of a kind that cannot be read.\n");
        return AVERROR_PATCHWELCOME;
    }
    ret = ff_vmaf_hip_heif_find_alpha(
        s->pb, picture->group ? picture->group->id : picture->stream->id, &h->alpha);
    if (h->alpha.id >= 0)
        alpha = find_item(h->parts, h->alpha.id);
    if (picture->group) {
        h->canvas->width = picture->group->params.tile_grid->width;
        h->canvas->height = picture->group->params.tile_grid->height;
    }
    if (ret >= 0)
        ret = check_alpha(s, *picture, alpha);
    if (ret >= 0)
        ret = read_parts(h);
    if (ret >= 0)
        ret = paste_item(s, *picture, false);
    return ret < 0 || h->alpha.id < 0 ? ret : paste_item(s, alpha, true);
}

static int paint_next_frame(HeifContext *h)
{
    int ret = ff_vmaf_hip_heif_track_read(&h->colour_track, h->tile);

    if (ret >= 0)
        ret = paste_decoded(h, h->colour_track.stream, 0, 0, false);
    if (ret >= 0 && h->alpha.id >= 0) {
        ret = ff_vmaf_hip_heif_track_read(&h->alpha_track, h->tile);
        if (ret >= 0)
            ret = paste_decoded(h, h->alpha_track.stream, 0, 0, true);
    }
    if (ret < 0)
        av_frame_unref(h->canvas);
    return ret;
}

static int start_animation(AVFormatContext *s, Item *picture)
{
    HeifContext *h = s->priv_data;
    int64_t colour_id;
    int ret = ff_vmaf_hip_heif_find_alpha_track(s->pb, &colour_id, &h->alpha);

    if (ret >= 0)
        ret = ff_vmaf_hip_heif_track_open(s, &h->colour_track, colour_id);
    if (ret >= 0 && h->alpha.id >= 0)
        ret = ff_vmaf_hip_heif_track_open(s, &h->alpha_track, h->alpha.id);
    *picture = (Item){.stream = h->colour_track.stream};
    if (ret >= 0)
        ret = check_alpha(s, *picture, (Item){.stream = h->alpha_track.stream});
    return ret < 0 ? ret : paint_next_frame(h);
}

/* The picture's turn, crop and profile. Before FFmpeg 8, a grid has none of its own. */
static int copy_side_data(AVCodecParameters *to, Item picture)
{
    const AVCodecParameters *own = picture.stream ? picture.stream->codecpar : NULL;
    const AVPacketSideData *list = own ? own->coded_side_data : NULL;
    int count = own ? own->nb_coded_side_data : 0;

#if LIBAVFORMAT_VERSION_MAJOR >= 62
    if (picture.group) {
        list = picture.group->params.tile_grid->coded_side_data;
        count = picture.group->params.tile_grid->nb_coded_side_data;
    }
#endif
    for (int i = 0; i < count; i++) {
        const AVPacketSideData *copy = av_packet_side_data_new(
            &to->coded_side_data, &to->nb_coded_side_data, list[i].type, list[i].size, 0);

        if (!copy)
            return AVERROR(ENOMEM);
        memcpy(copy->data, list[i].data, list[i].size);
    }
    return 0;
}

static int add_stream(AVFormatContext *s, Item picture)
{
    const HeifContext *h = s->priv_data;
    const AVStream *track = h->colour_track.stream;
    AVStream *stream = avformat_new_stream(s, NULL);
    int ret;

    if (!stream)
        return AVERROR(ENOMEM);
    avpriv_set_pts_info(stream, 64, track ? track->time_base.num : 1,
                        track ? track->time_base.den : 1);
    stream->avg_frame_rate = stream->r_frame_rate =
        track ? track->avg_frame_rate : (AVRational){1, 1};
    stream->nb_frames = track ? track->nb_frames : 1;
    stream->duration = track ? track->duration : AV_NOPTS_VALUE;
    stream->disposition = AV_DISPOSITION_DEFAULT;
    stream->codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
    stream->codecpar->codec_id = AV_CODEC_ID_WRAPPED_AVFRAME;
    stream->codecpar->format = h->canvas->format;
    stream->codecpar->width = h->canvas->width;
    stream->codecpar->height = h->canvas->height;
    ret = copy_side_data(stream->codecpar, picture);
    return ret < 0 ? ret : av_dict_copy(&s->metadata, h->parts->metadata, 0);
}

static int read_header(AVFormatContext *s)
{
    HeifContext *h = s->priv_data;
    int ret = ff_vmaf_hip_heif_open_parts(s, &h->parts);
    Item picture;

    if (ret < 0 && !(s->pb->seekable & AVIO_SEEKABLE_NORMAL))
        av_log(s, AV_LOG_ERROR, "A picture with tiles or alpha must be a file, not a pipe.\n");
    if (ret < 0)
        return ret;
    h->canvas = av_frame_alloc();
    h->tile = av_frame_alloc();
    if (!h->canvas || !h->tile)
        return AVERROR(ENOMEM);
    ret = vmaf_hip_heif_count_tracks(h->parts) ? start_animation(s, &picture)
                                               : paint_picture(s, &picture);
    return ret < 0 ? ret : add_stream(s, picture);
}

static void free_wrapped(void *opaque, uint8_t *data)
{
    av_frame_unref(opaque);
    av_free(data);
}

static int read_packet(AVFormatContext *s, AVPacket *packet)
{
    enum { SIZE = sizeof(AVFrame) + AV_INPUT_BUFFER_PADDING_SIZE };
    HeifContext *h = s->priv_data;
    const bool is_animation = h->colour_track.stream;
    const int ret = h->canvas->buf[0] ? 0 : is_animation ? paint_next_frame(h) : AVERROR_EOF;
    uint8_t *data;

    if (ret < 0)
        return ret;
    data = av_mallocz(SIZE);
    packet->buf =
        data ? av_buffer_create(data, SIZE, free_wrapped, data, AV_BUFFER_FLAG_READONLY) : NULL;
    if (!packet->buf) {
        av_free(data);
        return AVERROR(ENOMEM);
    }
    packet->pts = packet->dts = is_animation ? h->canvas->pts : 0;
    packet->duration = is_animation ? h->canvas->duration : 0;
    av_frame_move_ref((AVFrame *)data, h->canvas);
    packet->data = data;
    packet->size = sizeof(AVFrame);
    packet->flags = AV_PKT_FLAG_KEY | AV_PKT_FLAG_TRUSTED;
    return 0;
}

static int read_close(AVFormatContext *s)
{
    HeifContext *h = s->priv_data;

    for (unsigned i = 0; h->packets && i < h->parts->nb_streams; i++)
        av_packet_free(&h->packets[i]);
    av_freep((void *)&h->packets);
    av_frame_free(&h->canvas);
    av_frame_free(&h->tile);
    ff_vmaf_hip_heif_track_close(&h->colour_track);
    ff_vmaf_hip_heif_track_close(&h->alpha_track);
    avformat_close_input(&h->parts);
    return 0;
}

const FFInputFormat ff_vmaf_hip_heif_demuxer = {
    .p.name = "vmaf_hip_heif",
    .p.long_name = NULL_IF_CONFIG_SMALL("AVIF or HEIC, as whole decoded pictures"),
    .p.flags = AVFMT_NOBINSEARCH | AVFMT_NOGENSEARCH | AVFMT_NO_BYTE_SEEK,
    .priv_data_size = sizeof(HeifContext),
    .flags_internal = FF_INFMT_FLAG_INIT_CLEANUP,
    .read_header = read_header,
    .read_packet = read_packet,
    .read_close = read_close,
};
