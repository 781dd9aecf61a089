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
#include "vmaf_hip_planes.h"
#include "vmaf_hip_rgb.h"

/* In case libswscale has no direct way between two layouts of RGB. */
#define CAREFUL_FLAGS "flags=bicubic+accurate_rnd+bitexact+full_chroma_int+full_chroma_inp"

bool ff_vmaf_hip_has_rgb_planes(enum AVPixelFormat pix_fmt)
{
    return av_pix_fmt_desc_get(pix_fmt)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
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

static void close_converter(VmafHipConverter *c)
{
    avfilter_graph_free(&c->graph);
    c->n_converted = 0;
}

/* `steps` are the options of format filters, and then NULL. */
static int open_converter(VmafHipConverter *c, AVFilterContext *ctx, const AVFrame *frame,
                          const char *scaler_options, const char *const *steps)
{
    int ret;

    close_converter(c);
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
static int open_planar(VmafHipConverter *c, AVFilterContext *ctx, const AVFrame *frame,
                       bool with_alpha)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    const char *steps[] = {
        with_alpha ? "rgba" : "rgb24",
        av_get_pix_fmt_name(ff_vmaf_hip_planes_format(desc->comp[0].depth, with_alpha)), NULL};
    bool direct = desc->comp[0].depth >= 8 && !(desc->flags & AV_PIX_FMT_FLAG_PAL);

    return open_converter(c, ctx, frame, CAREFUL_FLAGS, steps + direct);
}

/* To gray or 4:4:4 in whole numbers, of the frame's own depth, matrix and range. */
static int open_full_chroma(VmafHipConverter *c, AVFilterContext *ctx, const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    const bool has_alpha = ff_vmaf_hip_has_alpha(frame->format);
    const int depth = FFMIN(desc->comp[0].depth, 16);
    char step[128] = "";

    if (desc->nb_components >= 3)
        av_strlcatf(step, sizeof(step), "color_spaces=%s:color_ranges=%s:pix_fmts=%s",
                    av_color_space_name(frame->colorspace), av_color_range_name(frame->color_range),
                    has_alpha ? "yuva444p" : "yuv444p");
    else
        av_strlcpy(step, has_alpha ? "ya" : "gray", sizeof(step));
    if (depth > 8 || desc->nb_components == 2)
        av_strlcatf(step, sizeof(step), "%d", depth);
    return open_converter(c, ctx, frame, CAREFUL_FLAGS, (const char *[]){step, NULL});
}

/* A still is converted from its planes only where it is transparent, so the format may change. */
static bool takes(const VmafHipConverter *c, const AVFrame *frame)
{
    return c->n_converted && c->format == frame->format;
}

/* Frames may have any timestamps, so they get ours. */
static int convert(VmafHipConverter *c, const AVFrame *frame, AVFrame *converted)
{
    int ret = av_frame_ref(converted, frame);

    c->format = frame->format;
    converted->pts = ++c->n_converted;
    if (ret >= 0)
        ret = av_buffersrc_add_frame(c->source, converted);
    return ret < 0 ? ret : av_buffersink_get_frame(c->sink, converted);
}

int ff_vmaf_hip_rgb_to_yuv(VmafHipRgb *rgb, AVFilterLink *link, const VmafHipTarget *target,
                           const AVFrame *frame, AVFrame *yuv)
{
    int ret = takes(&rgb->yuv, frame) ? 0 : open_yuv(&rgb->yuv, link->dst, frame, target);

    return ret < 0 ? ret : convert(&rgb->yuv, frame, yuv);
}

int ff_vmaf_hip_rgb_to_planes(VmafHipRgb *rgb, AVFilterLink *link, const AVFrame *frame,
                              bool with_alpha, AVFrame *planes)
{
    const bool is_rgb = ff_vmaf_hip_has_rgb_planes(frame->format);
    AVFrame *yuv;
    int ret = 0;

    if (!takes(&rgb->planar, frame))
        ret = is_rgb ? open_planar(&rgb->planar, link->dst, frame, with_alpha)
                     : open_full_chroma(&rgb->planar, link->dst, frame);
    if (ret < 0 || is_rgb)
        return ret < 0 ? ret : convert(&rgb->planar, frame, planes);
    yuv = av_frame_alloc();
    ret = yuv ? convert(&rgb->planar, frame, yuv) : AVERROR(ENOMEM);
    if (ret >= 0)
        ret = ff_vmaf_hip_planes_from_yuv(planes, yuv, with_alpha);
    av_frame_free(&yuv);
    return ret;
}

void ff_vmaf_hip_rgb_uninit(VmafHipRgb *rgb)
{
    close_converter(&rgb->yuv);
    close_converter(&rgb->planar);
}
