/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <limits.h>

#include "libavutil/imgutils.h"

#include "filters.h"
#include "formats.h"
#include "version.h"
#include "vmaf_hip_map.h"

static int set_one(AVFilterFormats **list, int value)
{
    return ff_formats_ref(ff_make_formats_list_singleton(value), list);
}

int ff_vmaf_hip_map_set_formats(VmafHipMapStyle style, AVFilterFormatsConfig *cfg)
{
    static const enum AVPixelFormat formats[] = {
        [VMAFHIP_MAP_HEAT] = AV_PIX_FMT_YUV420P,
        [VMAFHIP_MAP_OVERLAY] = AV_PIX_FMT_YUV420P,
        [VMAFHIP_MAP_GRAY] = AV_PIX_FMT_GRAY8,
        [VMAFHIP_MAP_FLOAT] = AV_PIX_FMT_GRAYF32,
    };
    bool is_yuv = formats[style] == AV_PIX_FMT_YUV420P;
    int ret = set_one(&cfg->formats, formats[style]);

    if (ret >= 0)
        ret = set_one(&cfg->color_spaces, is_yuv ? AVCOL_SPC_BT709 : AVCOL_SPC_UNSPECIFIED);
    if (ret >= 0)
        ret = set_one(&cfg->color_ranges, is_yuv ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG);
    return ret;
}

void ff_vmaf_hip_map_set_shape(AVFilterLink *outlink, AVRational pixel, int width, int height)
{
    av_reduce(&outlink->sample_aspect_ratio.num, &outlink->sample_aspect_ratio.den,
              (int64_t)pixel.num * width * outlink->h,
              (int64_t)FFMAX(pixel.den, 1) * height * outlink->w, INT_MAX);
}

void ff_vmaf_hip_map_config(AVFilterLink *outlink, AVFilterLink *distorted,
                            const AVFilterLink *reference, int width, int height)
{
    outlink->w = width ? width : reference->w;
    outlink->h = width ? height : reference->h;
    ff_vmaf_hip_map_set_shape(outlink, reference->sample_aspect_ratio, reference->w, reference->h);
    outlink->time_base = distorted->time_base;
    ff_filter_link(outlink)->frame_rate = ff_filter_link(distorted)->frame_rate;
#if LIBAVFILTER_VERSION_MAJOR >= 11
    /* FFmpeg has given it the first input's, such as its HDR metadata. */
    av_frame_side_data_free(&outlink->side_data, &outlink->nb_side_data);
#endif
}

/* NOLINTNEXTLINE(readability-non-const-parameter): av_buffer_create gives the type */
static void release(void *map, uint8_t *data)
{
    (void)data;
    vmafhip_release_map(map);
}

static int borrow_pixels(AVFrame *frame, VmafHip *scorer, const VmafHipScores *scores)
{
    int last = scores->map[2] ? 2 : 0;
    int last_rows = last ? AV_CEIL_RSHIFT(frame->height, 1) : frame->height;
    VmafHipMap *map = vmafhip_keep_map(scorer);
    size_t size;

    for (int p = 0; p <= last; p++) {
        frame->data[p] = scores->map[p];
        frame->linesize[p] = (int)scores->map_linesize[p];
    }
    size = frame->data[last] + last_rows * scores->map_linesize[last] - frame->data[0];
    frame->buf[0] = av_buffer_create(frame->data[0], size, release, map, 0);
    if (frame->buf[0])
        return 0;
    vmafhip_release_map(map);
    return AVERROR(ENOMEM);
}

/* The output's size was set before matching cropped the reference, so the rest is black. */
static int pad_pixels(AVFrame *frame, const VmafHipScores *scores)
{
    int size = av_image_get_linesize(frame->format, 1, 0), ret = av_frame_get_buffer(frame, 0);
    int left = FFMIN(scores->map_left, frame->width - scores->map_width) & ~1;
    int top = FFMIN(scores->map_top, frame->height - scores->map_height) & ~1;
    const ptrdiff_t linesizes[4] = {frame->linesize[0], frame->linesize[1], frame->linesize[2]};

    if (ret >= 0)
        ret = av_image_fill_black(frame->data, linesizes, frame->format,
                                  scores->map[1] ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG,
                                  frame->width, frame->height);
    for (int p = 0; p < 3 && scores->map[p] && ret >= 0; p++) {
        int shift = p > 0;

        av_image_copy_plane(frame->data[p] + (top >> shift) * linesizes[p] +
                                (ptrdiff_t)(left >> shift) * size,
                            frame->linesize[p], scores->map[p], (int)scores->map_linesize[p],
                            AV_CEIL_RSHIFT(scores->map_width, shift) * size,
                            AV_CEIL_RSHIFT(scores->map_height, shift));
    }
    return ret;
}

static void describe(AVFrame *frame, const AVFilterLink *outlink, const AVFrame *scored)
{
    frame->format = outlink->format;
    frame->width = outlink->w;
    frame->height = outlink->h;
    frame->sample_aspect_ratio = outlink->sample_aspect_ratio;
    frame->pts = scored->pts;
    frame->duration = scored->duration;
    frame->colorspace = outlink->colorspace;
    frame->color_range = outlink->color_range;
    if (frame->format == AV_PIX_FMT_YUV420P) {
        frame->color_primaries = AVCOL_PRI_BT709;
        frame->color_trc = AVCOL_TRC_BT709;
        frame->chroma_location = AVCHROMA_LOC_CENTER;
    }
}

int ff_vmaf_hip_map_send(AVFilterLink *outlink, VmafHip *scorer, const VmafHipScores *scores,
                         const AVFrame *scored)
{
    AVFrame *frame = av_frame_alloc();
    int ret;

    if (!frame)
        return AVERROR(ENOMEM);
    describe(frame, outlink, scored);
    ret = scores->map_width == frame->width && scores->map_height == frame->height
              ? borrow_pixels(frame, scorer, scores)
              : pad_pixels(frame, scores);
    if (ret >= 0)
        ret = av_dict_copy(&frame->metadata, scored->metadata, AV_DICT_MATCH_CASE);
    if (ret >= 0)
        return ff_filter_frame(outlink, frame);
    av_frame_free(&frame);
    return ret;
}
