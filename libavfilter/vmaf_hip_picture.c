/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "config.h"

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"
#if CONFIG_CUDA
#include "libavutil/hwcontext_cuda_internal.h"
#endif

#include "filters.h"
#include "vmaf_hip_picture.h"
#include "vmaf_hip_planes.h"
#include "vmaf_hip_upstream.h"

static const AVHWFramesContext *hardware_of(const AVBufferRef *frames, enum AVPixelFormat format)
{
    bool is_hardware = frames && av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_HWACCEL;

    return is_hardware ? (const AVHWFramesContext *)frames->data : NULL;
}

static void *cuda_context_of(const AVHWFramesContext *frames, void **stream)
{
#if CONFIG_CUDA
    if (frames && frames->format == AV_PIX_FMT_CUDA) {
        const AVCUDADeviceContext *cuda = frames->device_ctx->hwctx;

        *stream = cuda->stream;
        return cuda->cuda_ctx;
    }
#endif
    return NULL;
}

void *ff_vmaf_hip_cuda_context(AVFilterLink *link)
{
    return cuda_context_of(hardware_of(ff_filter_link(link)->hw_frames_ctx, link->format),
                           &(void *){NULL});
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

typedef struct Region {
    int x, y, width, height;
} Region;

/* Crop fields that leave nothing give an empty region. */
static Region visible_region(const VmafHipReader *reader, const AVFrame *frame)
{
    size_t width = frame->width, height = frame->height;

    if (!reader->crops)
        return (Region){0, 0, frame->width, frame->height};
    if (frame->crop_left >= width || frame->crop_right >= width - frame->crop_left ||
        frame->crop_top >= height || frame->crop_bottom >= height - frame->crop_top)
        return (Region){0};
    return (Region){(int)frame->crop_left, (int)frame->crop_top,
                    (int)(width - frame->crop_left - frame->crop_right),
                    (int)(height - frame->crop_top - frame->crop_bottom)};
}

/* A gray still, and any gray PNG, is RGB with three equal planes. */
static int rgb_depth_of(const VmafHipPicture *p, const VmafHipReader *reader)
{
    if (p->rgb->buf[0])
        return ff_vmaf_hip_depth_of(p->rgb);
    if ((p->frame->colorspace != AVCOL_SPC_RGB && !reader->is_still) || p->frame->hw_frames_ctx ||
        p->format.shift || p->format.chroma != VMAFHIP_CHROMA_NONE)
        return 0;
    return p->format.depth;
}

static const void *plane_of(const AVFrame *planes, int component, Region region,
                            ptrdiff_t *linesize)
{
    const AVComponentDescriptor *comp = &av_pix_fmt_desc_get(planes->format)->comp[component];

    *linesize = planes->linesize[comp->plane];
    return planes->data[comp->plane] + region.y * *linesize + (ptrdiff_t)region.x * comp->step;
}

static void point_to_planes(VmafHipPicture *p, const AVFrame *yuv, enum AVPixelFormat format,
                            Region region)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    VmafHipFrame *view = &p->view;

    for (int c = 0; c < (desc->nb_components < 3 ? 1 : 3); c++) {
        int plane = desc->comp[c].plane;
        ptrdiff_t x = region.x >> (c ? desc->log2_chroma_w : 0);
        ptrdiff_t y = region.y >> (c ? desc->log2_chroma_h : 0);

        view->data[plane] = yuv->data[plane] + y * yuv->linesize[plane] + x * desc->comp[c].step;
        view->linesize[plane] = yuv->linesize[plane];
    }
    for (int c = 0; p->rgb_depth && c < 3; c++) {
        view->rgb[c] = view->data[0];
        view->rgb_linesize[c] = view->linesize[0];
        if (p->rgb->buf[0])
            view->rgb[c] = plane_of(p->rgb, c, region, &view->rgb_linesize[c]);
    }
    if (ff_vmaf_hip_has_alpha(p->rgb->format))
        view->alpha = plane_of(p->rgb, VMAF_HIP_ALPHA, region, &view->alpha_linesize);
}

/* FFmpeg flags an Adam7 PNG as interlaced, and gives a PGM no range. */
static VmafHipTags tags_of(const AVFrame *frame, bool is_still)
{
    VmafHipTags tags = {frame->color_range, frame->colorspace, frame->color_trc};

    if (is_still && !tags.range && ff_vmaf_hip_is_gray(frame->format))
        tags.range = AVCOL_RANGE_JPEG;
    if (!is_still && frame->flags & AV_FRAME_FLAG_INTERLACED)
        tags.fields = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST ? 1 : 2;
    return tags;
}

/* Makes the YUV that a target asks for, and any RGB planes. `frame` is in host memory. */
static int convert(VmafHipPicture *p, VmafHipReader *reader, const AVFrame *frame)
{
    const VmafHipTarget *target = &reader->target;
    const bool becomes_colour = target->is_set && ff_vmaf_hip_is_gray(frame->format) &&
                                !ff_vmaf_hip_is_gray(target->format);
    AVFrame *flat = NULL;
    int ret = 0;

    if (target->counts_alpha || becomes_colour || reader->profile.transform ||
        (reader->sees_colour && ff_vmaf_hip_has_rgb_planes(frame->format)))
        ret = ff_vmaf_hip_rgb_to_planes(&reader->rgb, reader->link, frame, target->counts_alpha,
                                        p->rgb);
    p->is_transparent = ret >= 0 && target->counts_alpha && !ff_vmaf_hip_planes_are_opaque(p->rgb);
    if (p->is_transparent) {
        flat = av_frame_alloc();
        ret = flat ? ff_vmaf_hip_planes_flatten(p->rgb, flat) : AVERROR(ENOMEM);
    }
    frame = flat ? flat : becomes_colour ? p->rgb : frame;
    if (ret >= 0 && target->is_set && !p->yuv->buf[0])
        ret = ff_vmaf_hip_rgb_to_yuv(&reader->rgb, reader->link, target, frame, p->yuv);
    if (ret >= 0 && reader->profile.transform)
        ret = ff_vmaf_hip_profile_apply(&reader->profile, p->rgb);
    if (!reader->sees_colour)
        av_frame_unref(p->rgb);
    av_frame_free(&flat);
    return ret;
}

/* The library rescales a frame whose format has changed, and does that on the host. */
static bool stays_on_device(const VmafHipReader *reader, VmafHipPicture *p,
                            const AVHWFramesContext *frames)
{
    const VmafHipFormat *first = &reader->first, *own = &p->format;

    return reader->cuda_context && !reader->profile.transform &&
           !(reader->holds_many && ff_vmaf_hip_is_from_fixed_pool(p->frame)) &&
           cuda_context_of(frames, &p->view.cuda_stream) == reader->cuda_context &&
           own->width == first->width && own->height == first->height &&
           own->depth == first->depth && own->chroma == first->chroma;
}

static int describe(VmafHipPicture *p, VmafHipReader *reader, VmafHipLogContext *log)
{
    const AVFrame *frame = p->frame;
    const AVHWFramesContext *frames = hardware_of(frame->hw_frames_ctx, frame->format);
    enum AVPixelFormat format = frames                  ? frames->sw_format
                                : reader->target.is_set ? reader->target.format
                                                        : frame->format;
    Region region = visible_region(reader, frame);
    int ret = 0;

    if (!ff_vmaf_hip_describe_format(format, &p->format))
        return ff_vmaf_hip_fail(
            log, AVERROR(EINVAL),
            "Frames of format %s cannot be read. Put %sformat=%s before the filter.",
            av_get_pix_fmt_name(format), frames ? "hwdownload," : "",
            av_get_pix_fmt_name(frames ? format : reader->link->format));
    p->format.width = region.width;
    p->format.height = region.height;
    if (!reader->first.depth) {
        reader->first = p->format;
        if (reader->is_still && reader->sees_colour &&
            ff_vmaf_hip_profile_read(&reader->profile, frame, reader->given_tags, reader->role,
                                     log) < 0)
            return AVERROR_INVALIDDATA;
    }
    p->view.on_device = stays_on_device(reader, p, frames);
    if (frames && !p->view.on_device) {
        p->yuv->format = format;
        ret = av_hwframe_transfer_data(p->yuv, frame, 0);
        p->yuv->colorspace = frame->colorspace;
        p->yuv->color_range = frame->color_range;
    }
    if (ret >= 0 && (!frames || reader->profile.transform))
        ret = convert(p, reader, frames ? p->yuv : frame);
    if (ret < 0)
        return ff_vmaf_hip_fail(log, ret, "Cannot turn a %s frame into %s: %s.",
                                av_get_pix_fmt_name(frame->format), av_get_pix_fmt_name(format),
                                av_err2str(ret));
    p->rgb_depth = rgb_depth_of(p, reader);
    point_to_planes(p, p->yuv->buf[0] ? p->yuv : frame, format, region);
    p->view.format = &p->format;
    p->view.tags = tags_of(reader->target.is_set ? p->yuv : frame, reader->is_still);
    return 0;
}

static void free_picture(void *opaque, uint8_t *data)
{
    VmafHipPicture *p = opaque;

    av_frame_free(&p->frame);
    av_frame_free(&p->yuv);
    av_frame_free(&p->rgb);
    av_free(data);
}

int ff_vmaf_hip_picture_read(AVBufferRef **picture, VmafHipReader *reader, AVFrame *frame,
                             VmafHipLogContext *log)
{
    VmafHipPicture *p = av_malloc(sizeof(*p));
    int ret;

    *picture = p ? av_buffer_create((uint8_t *)p, sizeof(*p), free_picture, p, 0) : NULL;
    if (!*picture) {
        av_free(p);
        av_frame_free(&frame);
        return AVERROR(ENOMEM);
    }
    *p = (VmafHipPicture){frame, av_frame_alloc(), av_frame_alloc(), reader->link->time_base};
    ret = p->yuv && p->rgb ? describe(p, reader, log) : AVERROR(ENOMEM);
    if (ret < 0)
        av_buffer_unref(picture);
    return ret;
}

void ff_vmaf_hip_picture_free_surface(VmafHipPicture *picture)
{
    for (int i = 0; i < AV_NUM_DATA_POINTERS; i++)
        av_buffer_unref(&picture->frame->buf[i]);
    av_buffer_unref(&picture->frame->hw_frames_ctx);
}

AVFrame *ff_vmaf_hip_picture_clone(const VmafHipPicture *picture)
{
    AVFrame *frame = picture->frame->buf[0] ? av_frame_clone(picture->frame) : av_frame_alloc();

    if (frame && !frame->buf[0] && av_frame_copy_props(frame, picture->frame) < 0)
        av_frame_free(&frame);
    return frame;
}

/* FFmpeg has these names for the tags that say nothing. */
static void add_tag(AVBPrint *text, const char *tag, const char *name)
{
    if (name && !av_match_name(name, "unknown,unspecified,reserved,gbr"))
        av_bprintf(text, "%s=%s|", tag, name);
}

int ff_vmaf_hip_picture_rgb_depth(const VmafHipPicture *picture, const VmafHipReader *reader,
                                  bool with_alpha)
{
    const enum AVPixelFormat format = picture->frame->format;
    const bool is_yuv = !ff_vmaf_hip_has_rgb_planes(format) && !ff_vmaf_hip_is_gray(format);

    return is_yuv && !with_alpha && !reader->profile.transform ? 0 : picture->rgb_depth;
}

char *ff_vmaf_hip_describe_colour(const VmafHipPicture *picture, const VmafHipReader *reader,
                                  bool with_alpha)
{
    const AVFrame *frame = picture->frame;
    const bool is_converted = picture->rgb->buf[0] && !ff_vmaf_hip_has_rgb_planes(frame->format) &&
                              ff_vmaf_hip_picture_rgb_depth(picture, reader, with_alpha);
    AVBPrint text;
    char *description;

    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    add_tag(&text, "range", is_converted ? "pc" : av_color_range_name(frame->color_range));
    /* An HDR model reads the YUV that a scaler has made of RGB, and left without a tag. */
    if (!reader->sees_colour && ff_vmaf_hip_was_rgb(reader->link))
        add_tag(&text, "matrix",
                av_color_space_name(ff_vmaf_hip_matrix_meant(AVCOL_SPC_UNSPECIFIED)));
    add_tag(&text, "matrix", av_color_space_name(frame->colorspace));
    add_tag(&text, "transfer", av_color_transfer_name(frame->color_trc));
    add_tag(&text, "primaries", av_color_primaries_name(frame->color_primaries));
    add_tag(&text, "siting", av_chroma_location_name(frame->chroma_location));
    add_tag(&text, "transfer", reader->profile.transfer);
    add_tag(&text, "primaries", reader->profile.primaries);
    for (int i = 0; i < 2; i++)
        av_bprintf(&text, "%s|", reader->given_tags[i] ? reader->given_tags[i] : "");
    return av_bprint_finalize(&text, &description) < 0 ? NULL : description;
}
