/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "libavutil/hwcontext.h"
#include "libavutil/pixdesc.h"
#if CONFIG_CUDA
#include "libavutil/hwcontext_cuda_internal.h"
#endif

#include "filters.h"
#include "vmaf_hip_formats.h"
#include "vmaf_hip_input.h"
#include "vmaf_hip_upstream.h"

static int config_hardware(VmafHipInput *in, const AVHWFramesContext *frames)
{
    in->sw_format = frames->sw_format;
#if CONFIG_CUDA
    if (frames->format == AV_PIX_FMT_CUDA) {
        const AVCUDADeviceContext *cuda = frames->device_ctx->hwctx;

        in->cuda_context = cuda->cuda_ctx;
        in->cuda_stream = cuda->stream;
    }
#endif
    return av_buffer_replace(&in->device, frames->device_ref);
}

int ff_vmaf_hip_input_config(VmafHipInput *in, AVFilterLink *link, VmafHipVoice *voice)
{
    const AVBufferRef *frames = ff_filter_link(link)->hw_frames_ctx;
    int ret = 0;

    in->link = link;
    in->voice = voice;
    in->first_damaged = -1;
    in->sw_format = in->target.is_set ? in->target.format : link->format;
    in->colorspace = in->target.is_set ? in->target.colorspace : link->colorspace;
    if (frames && av_pix_fmt_desc_get(link->format)->flags & AV_PIX_FMT_FLAG_HWACCEL)
        ret = config_hardware(in, (const AVHWFramesContext *)frames->data);
    if (ret >= 0)
        ret = ff_vmaf_hip_crop_fields_hold(link, voice);
    if (ret < 0)
        return ret;
    in->crops = ret;
    if (!ff_vmaf_hip_describe_format(in->sw_format, &in->format))
        return ff_vmaf_hip_fail(voice, AVERROR(EINVAL),
                                "Hardware frames of format %s cannot be read. Put "
                                "hwdownload,format=%s before the filter.",
                                av_get_pix_fmt_name(in->sw_format),
                                av_get_pix_fmt_name(in->sw_format));
    if (link->w > VMAFHIP_MAX_SIDE || link->h > VMAFHIP_MAX_SIDE)
        return ff_vmaf_hip_fail(voice, AVERROR(EINVAL),
                                "%dx%d is too large: the limit is %d a side.", link->w, link->h,
                                VMAFHIP_MAX_SIDE);
    in->format.width = link->w;
    in->format.height = link->h;

    in->queue = av_fifo_alloc2(4, sizeof(AVFrame *), 0);
    return in->queue ? 0 : AVERROR(ENOMEM);
}

void ff_vmaf_hip_input_uninit(VmafHipInput *in)
{
    ff_vmaf_hip_input_drop_before(in, INT64_MAX);
    av_fifo_freep2(&in->queue);
    av_frame_free(&in->download);
    ff_vmaf_hip_rgb_uninit(&in->rgb);
    av_buffer_unref(&in->device);
}

typedef struct Region {
    int x, y, width, height;
} Region;

/* Crop fields that leave nothing give an empty region. */
static Region visible_region(const VmafHipInput *in, const AVFrame *frame)
{
    size_t width = frame->width, height = frame->height;

    if (!in->crops)
        return (Region){0, 0, frame->width, frame->height};
    if (frame->crop_left >= width || frame->crop_right >= width - frame->crop_left ||
        frame->crop_top >= height || frame->crop_bottom >= height - frame->crop_top)
        return (Region){0};
    return (Region){(int)frame->crop_left, (int)frame->crop_top,
                    (int)(width - frame->crop_left - frame->crop_right),
                    (int)(height - frame->crop_top - frame->crop_bottom)};
}

/* A gray PNG is tagged as RGB, and is that with three equal planes. */
static int rgb_depth_of(const VmafHipInput *in, const AVFrame *frame)
{
    enum AVPixelFormat planar = ff_vmaf_hip_planar_rgb(in->link->format);

    if (planar != AV_PIX_FMT_NONE)
        return av_pix_fmt_desc_get(planar)->comp[0].depth;
    if (frame->colorspace != AVCOL_SPC_RGB || in->device || in->format.shift ||
        in->format.chroma != VMAFHIP_CHROMA_NONE)
        return 0;
    return in->format.depth;
}

static void take_note_of(VmafHipInput *in, const AVFrame *frame)
{
    int64_t number = in->first + ff_vmaf_hip_input_queued(in);
    Region region = visible_region(in, frame);

    if (!number && frame->width == in->link->w && frame->height == in->link->h) {
        in->format.width = region.width;
        in->format.height = region.height;
    }
    if (!number)
        in->rgb_depth = rgb_depth_of(in, frame);
    if (in->first_damaged < 0 &&
        (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT))
        in->first_damaged = number;
}

int ff_vmaf_hip_input_pull(VmafHipInput *in)
{
    int status, arrived = ff_inlink_check_available_frame(in->link);

    in->starved = false;
    while (ff_inlink_check_available_frame(in->link)) {
        AVFrame *frame;
        int ret = 0;

        if (!av_fifo_can_write(in->queue))
            ret = av_fifo_grow2(in->queue, av_fifo_can_read(in->queue));
        if (ret >= 0)
            ret = ff_inlink_consume_frame(in->link, &frame);
        if (ret < 0)
            return ret;
        take_note_of(in, frame);
        av_fifo_write(in->queue, &frame, 1);
    }
    if (in->ended || !ff_inlink_acknowledge_status(in->link, &status, &in->end_pts))
        return arrived;
    in->ended = true;
    return status == AVERROR_EOF ? 1 : status;
}

void ff_vmaf_hip_input_close(VmafHipInput *in)
{
    ff_vmaf_hip_input_drop_before(in, INT64_MAX);
    ff_inlink_set_status(in->link, AVERROR_EOF);
    in->ended = true;
    in->starved = false;
}

int ff_vmaf_hip_input_queued(const VmafHipInput *in)
{
    return in->queue ? (int)av_fifo_can_read(in->queue) : 0;
}

AVFrame *ff_vmaf_hip_input_peek(const VmafHipInput *in, int64_t number)
{
    AVFrame *frame;

    if (number < in->first || av_fifo_peek(in->queue, &frame, 1, number - in->first) < 0)
        return NULL;
    return frame;
}

bool ff_vmaf_hip_input_awaits(VmafHipInput *in, int64_t number)
{
    if (in->ended || number < in->first + ff_vmaf_hip_input_queued(in))
        return false;
    in->starved = true;
    return true;
}

AVFrame *ff_vmaf_hip_input_take(VmafHipInput *in)
{
    AVFrame *frame = NULL;

    av_fifo_read(in->queue, &frame, 1);
    in->first++;
    return frame;
}

void ff_vmaf_hip_input_drop_before(VmafHipInput *in, int64_t number)
{
    while (in->first < number && ff_vmaf_hip_input_queued(in)) {
        AVFrame *frame = ff_vmaf_hip_input_take(in);

        av_frame_free(&frame);
    }
}

bool ff_vmaf_hip_is_from_fixed_pool(const AVFrame *frame)
{
    if (!frame->hw_frames_ctx)
        return false;
    /* CUDA pools grow, but with unsafe_output NVDEC lends its own surface, as a second buffer. */
    if (frame->format == AV_PIX_FMT_CUDA)
        return frame->buf[1];
    return ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->initial_pool_size > 0;
}

/* With -reinit_filter 0, frames that no longer fit the link do arrive. */
static int check_frame(const VmafHipInput *in, const AVFrame *frame, Region region)
{
    const AVFilterLink *link = in->link;

    if (region.width == in->format.width && region.height == in->format.height &&
        frame->format == link->format)
        return 0;
    return ff_vmaf_hip_fail(in->voice, AVERROR(EINVAL),
                            "Input %d changed from %dx%d %s to %dx%d %s in mid-stream. Put "
                            "scale=%d:%d,format=%s before the filter.",
                            FF_INLINK_IDX(link), in->format.width, in->format.height,
                            av_get_pix_fmt_name(link->format), region.width, region.height,
                            av_get_pix_fmt_name(frame->format), in->format.width, in->format.height,
                            av_get_pix_fmt_name(in->device ? in->sw_format : link->format));
}

static int download(VmafHipInput *in, const AVFrame *frame, uint64_t id)
{
    int ret;

    if (id && id == in->download_id)
        return 0;
    if (!in->download) {
        in->download = av_frame_alloc();
        if (!in->download)
            return AVERROR(ENOMEM);
        in->download->format = in->sw_format;
    }
    ret = av_hwframe_transfer_data(in->download, frame, 0);
    in->download_id = ret < 0 ? 0 : id;
    if (ret < 0)
        ff_vmaf_hip_say(in->voice, VMAFHIP_ERROR, "Cannot download a %s frame: %s.",
                        av_get_pix_fmt_name(frame->format), av_err2str(ret));
    return ret;
}

static void point_to_rgb(const VmafHipInput *in, Region region, VmafHipFrame *pixels)
{
    const AVFrame *planar = in->rgb.planar.frame;

    for (int c = 0; c < 3; c++) {
        pixels->rgb[c] = pixels->data[0];
        pixels->rgb_linesize[c] = pixels->linesize[0];
        if (planar) {
            const AVComponentDescriptor *comp = &av_pix_fmt_desc_get(planar->format)->comp[c];

            pixels->rgb_linesize[c] = planar->linesize[comp->plane];
            pixels->rgb[c] = planar->data[comp->plane] + region.y * pixels->rgb_linesize[c] +
                             (ptrdiff_t)region.x * comp->step;
        }
    }
}

const AVFrame *ff_vmaf_hip_input_as_yuv(const VmafHipInput *in, const AVFrame *frame)
{
    return in->target.is_set ? in->rgb.yuv.frame : frame;
}

int ff_vmaf_hip_input_pixels(VmafHipInput *in, const AVFrame *frame, uint64_t id,
                             const void *cuda_context, VmafHipFrame *pixels)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(in->sw_format);
    Region region = visible_region(in, frame);
    int ret = check_frame(in, frame, region);

    if (ret < 0)
        return ret;
    *pixels = (VmafHipFrame){.id = id};
    if (cuda_context && cuda_context == in->cuda_context) {
        pixels->on_device = true;
        pixels->cuda_stream = in->cuda_stream;
    } else if (in->device) {
        ret = download(in, frame, id);
        if (ret < 0)
            return ret;
        frame = in->download;
    } else if (in->target.is_set) {
        ret = ff_vmaf_hip_rgb_convert(&in->rgb, in->link, &in->target, frame, id);
        if (ret < 0)
            return ff_vmaf_hip_fail(in->voice, ret, "Cannot convert a %s frame to %s: %s.",
                                    av_get_pix_fmt_name(frame->format),
                                    av_get_pix_fmt_name(in->sw_format), av_err2str(ret));
        frame = in->rgb.yuv.frame;
    }
    for (int c = 0; c < (desc->nb_components < 3 ? 1 : 3); c++) {
        int plane = desc->comp[c].plane;
        ptrdiff_t x = region.x >> (c ? desc->log2_chroma_w : 0);
        ptrdiff_t y = region.y >> (c ? desc->log2_chroma_h : 0);

        pixels->data[plane] =
            frame->data[plane] + y * frame->linesize[plane] + x * desc->comp[c].step;
        pixels->linesize[plane] = frame->linesize[plane];
    }
    if (in->rgb_depth)
        point_to_rgb(in, region, pixels);
    return 0;
}
