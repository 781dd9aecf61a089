/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each conversion is a small graph of our own, in which FFmpeg inserts its scaler. So libswscale is
 * set up just as it is before the filter, in every version of FFmpeg.
 */

#include "libavutil/avstring.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "buffersink.h"
#include "buffersrc.h"
#include "filters.h"
#include "version.h"
#include "vmaf_hip_rgb.h"

/* In case libswscale has no direct way between two layouts of RGB. */
#define CAREFUL_FLAGS "flags=bicubic+accurate_rnd+bitexact+full_chroma_int+full_chroma_inp"

enum AVPixelFormat ff_vmaf_hip_planar_rgb(enum AVPixelFormat pix_fmt)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(pix_fmt);

    if (!desc || !(desc->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)))
        return AV_PIX_FMT_NONE;
    switch (desc->comp[0].depth) {
    case 9:
        return AV_PIX_FMT_GBRP9;
    case 10:
        return AV_PIX_FMT_GBRP10;
    case 12:
        return AV_PIX_FMT_GBRP12;
    case 14:
        return AV_PIX_FMT_GBRP14;
    default:
        return desc->comp[0].depth <= 8 ? AV_PIX_FMT_GBRP : AV_PIX_FMT_GBRP16;
    }
}

static int add_source(VmafHipConverter *c, const AVFrame *frame)
{
    AVBufferSrcParameters *params = av_buffersrc_parameters_alloc();
    int ret = AVERROR(ENOMEM);

    c->sink = c->source =
        avfilter_graph_alloc_filter(c->graph, avfilter_get_by_name("buffer"), "vmaf_hip RGB");
    if (params && c->source) {
        params->format = frame->format;
        params->width = frame->width;
        params->height = frame->height;
        params->time_base = (AVRational){1, 1};
        params->color_space = frame->colorspace;
        params->color_range = frame->color_range;
#if LIBAVFILTER_VERSION_INT >= AV_VERSION_INT(11, 8, 100)
        params->alpha_mode = frame->alpha_mode;
#endif
        ret = av_buffersrc_parameters_set(c->source, params);
    }
    av_free(params);
    return ret < 0 ? ret : avfilter_init_str(c->source, NULL);
}

static int append(VmafHipConverter *c, const char *name, const char *options)
{
    AVFilterContext *before = c->sink;
    int ret = avfilter_graph_create_filter(&c->sink, avfilter_get_by_name(name), name, options,
                                           NULL, c->graph);

    return ret < 0 ? ret : avfilter_link(before, 0, c->sink, 0);
}

/* `steps` are the options of format filters, and then NULL. */
static int open_converter(VmafHipConverter *c, AVFilterContext *ctx, const AVFrame *frame,
                          const char *scaler_options, const char *const *steps)
{
    int ret;

    c->graph = avfilter_graph_alloc();
    if (!c->graph)
        return AVERROR(ENOMEM);
    c->graph->thread_type = 0; /* the scaler has threads of its own */
    c->graph->nb_threads = ctx->graph->nb_threads;
    c->graph->scale_sws_opts = av_strdup(scaler_options);
    if (scaler_options && !c->graph->scale_sws_opts)
        return AVERROR(ENOMEM);
    ret = add_source(c, frame);
    for (; *steps && ret >= 0; steps++)
        ret = append(c, "format", *steps);
    if (ret >= 0)
        ret = append(c, "buffersink", NULL);
    return ret < 0 ? ret : avfilter_graph_config(c->graph, NULL);
}

static int open_yuv(VmafHipConverter *c, AVFilterContext *ctx, const AVFrame *frame,
                    const VmafHipTarget *target)
{
    char step[128] = "";

    av_strlcatf(step, sizeof(step), "pix_fmts=%s", av_get_pix_fmt_name(target->format));
    if (target->colorspace != AVCOL_SPC_UNSPECIFIED)
        av_strlcatf(step, sizeof(step), ":color_spaces=%s",
                    av_color_space_name(target->colorspace));
    if (target->range != AVCOL_RANGE_UNSPECIFIED)
        av_strlcatf(step, sizeof(step), ":color_ranges=%s", av_color_range_name(target->range));
    return open_converter(c, ctx, frame, ctx->graph->scale_sws_opts, (const char *[]){step, NULL});
}

/* From a palette, or from fewer than 8 bits, the way to planes would else lead through YUV. */
static int open_planar(VmafHipConverter *c, AVFilterContext *ctx, const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    const char *steps[] = {"rgb24", av_get_pix_fmt_name(ff_vmaf_hip_planar_rgb(frame->format)),
                           NULL};
    bool direct = desc->comp[0].depth >= 8 && !(desc->flags & AV_PIX_FMT_FLAG_PAL);

    return open_converter(c, ctx, frame, CAREFUL_FLAGS, steps + direct);
}

/* Frames may have any timestamps, so they get ours. */
static int convert(VmafHipConverter *c, const AVFrame *frame, int64_t pts, AVFrame *converted)
{
    int ret = av_frame_ref(converted, frame);

    converted->pts = pts;
    if (ret >= 0)
        ret = av_buffersrc_add_frame(c->source, converted);
    return ret < 0 ? ret : av_buffersink_get_frame(c->sink, converted);
}

int ff_vmaf_hip_rgb_convert(VmafHipRgb *rgb, AVFilterLink *link, const VmafHipTarget *target,
                            const AVFrame *frame, AVFrame *yuv, AVFrame *planar)
{
    bool has_planes = ff_vmaf_hip_planar_rgb(frame->format) != AV_PIX_FMT_NONE;
    int ret = 0;

    if (!rgb->n_converted) {
        ff_vmaf_hip_rgb_uninit(rgb);
        ret = open_yuv(&rgb->yuv, link->dst, frame, target);
        if (ret >= 0 && has_planes)
            ret = open_planar(&rgb->planar, link->dst, frame);
    }
    if (ret >= 0)
        ret = convert(&rgb->yuv, frame, ++rgb->n_converted, yuv);
    if (ret >= 0 && has_planes)
        ret = rgb->planar.graph ? convert(&rgb->planar, frame, rgb->n_converted, planar)
                                : AVERROR(EINVAL);
    return ret;
}

void ff_vmaf_hip_rgb_uninit(VmafHipRgb *rgb)
{
    avfilter_graph_free(&rgb->yuv.graph);
    avfilter_graph_free(&rgb->planar.graph);
    rgb->n_converted = 0;
}
