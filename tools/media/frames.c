/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/frames.h"

#include <libavutil/display.h>
#include <libavutil/hwcontext.h>

#include "compute/processor.h"
#include "picture/stage.h"

enum AVPixelFormat media_planar_format(const AVFrame *frame)
{
    const AVHWFramesContext *frames =
        frame->hw_frames_ctx ? (const AVHWFramesContext *)frame->hw_frames_ctx->data : NULL;
    if (frames && frames->sw_format == AV_PIX_FMT_NV12)
        return AV_PIX_FMT_YUV420P;
    return frames && frames->sw_format == AV_PIX_FMT_P010 ? AV_PIX_FMT_YUV420P10 : frame->format;
}

/* Only for AV1 does a GPU add the film grain. */
bool media_equals_software(const AVFrame *frame, enum AVCodecID codec)
{
    return media_planar_format(frame) != frame->format && !frame->crop_left && !frame->crop_top &&
           frame->height % 2 == 0 &&
           (codec == AV_CODEC_ID_AV1 ||
            !av_frame_get_side_data(frame, AV_FRAME_DATA_FILM_GRAIN_PARAMS));
}

/* Frees `copy`. */
static int replace_samples(AVFrame *frame, AVFrame *copy, int status)
{
    if (status >= 0)
        status = av_frame_copy_props(copy, frame);
    av_frame_unref(frame);
    if (status >= 0)
        av_frame_move_ref(frame, copy);
    av_frame_free(&copy);
    return status;
}

int media_download(AVFrame *frame, enum AVPixelFormat format)
{
    AVFrame *copy = av_frame_alloc();
    if (!copy)
        return AVERROR(ENOMEM);
    copy->format = format;
    return replace_samples(frame, copy, av_hwframe_transfer_data(copy, frame, 0));
}

int media_copy_on_device(AVFrame *frame, AVBufferRef *frames)
{
    AVFrame *copy = av_frame_alloc();
    if (!copy)
        return AVERROR(ENOMEM);
    const int status =
        av_hwframe_get_buffer(frames, copy, 0) ?: av_hwframe_transfer_data(copy, frame, 0);
    copy->width = frame->width;
    copy->height = frame->height;
    return replace_samples(frame, copy, status);
}

static void deinterleave(AVFrame *to, const AVFrame *from)
{
    static VhStageRows *const variants[] = VH_CPU_VARIANTS(vh_stage_rows);
    const bool is_deep = from->format == AV_PIX_FMT_P010;
    for (int p = 0; p < 3; p++) {
        const bool is_chroma = p > 0;
        const VhConversion plane = {
            .from = from->data[is_chroma],
            .to = to->data[p],
            .from_pitch = from->linesize[is_chroma],
            .to_pitch = to->linesize[p],
            .columns = AV_CEIL_RSHIFT(to->width, is_chroma),
            .rows = AV_CEIL_RSHIFT(to->height, is_chroma),
            .step = 1 + is_chroma,
            .phase = p == 2,
            .shift_down = is_deep ? 6 : 0,
            .peak = is_deep ? 1023 : 255,
            .from_wide = is_deep,
            .to_wide = is_deep,
        };
        variants[vh_cpu_level()](&plane, 0, plane.rows);
    }
}

int media_download_planar(AVFrame *frame)
{
    AVFrame *planar = av_frame_alloc();
    if (!planar)
        return AVERROR(ENOMEM);
    planar->format = media_planar_format(frame);
    planar->width = frame->width;
    planar->height = frame->height;
    const AVHWFramesContext *frames = (const AVHWFramesContext *)frame->hw_frames_ctx->data;
    const int status = media_download(frame, frames->sw_format) ?: av_frame_get_buffer(planar, 0);
    if (status >= 0)
        deinterleave(planar, frame);
    return replace_samples(frame, planar, status);
}

/* The graph turns a frame by the display matrix that this leaves on it. */
static int apply_rotation_flags(AVFrame *frame, const MediaFlags *flags)
{
    if (!flags->autorotate || media_flags_set_rotation(flags))
        av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (!flags->autorotate || !media_flags_set_rotation(flags))
        return 0;
    const AVFrameSideData *matrix =
        av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, sizeof(int32_t[9]));
    if (!matrix)
        return AVERROR(ENOMEM);
    av_display_rotation_set((int32_t *)matrix->data, isnan(flags->rotation) ? 0 : -flags->rotation);
    av_display_matrix_flip((int32_t *)matrix->data, flags->hflip > 0, flags->vflip > 0);
    return 0;
}

int media_shape_frame(AVFrame *frame, const MediaInput *in)
{
    const AVRational aspect = in->stream->sample_aspect_ratio.num
                                  ? in->stream->sample_aspect_ratio
                                  : in->stream->codecpar->sample_aspect_ratio;
    if (aspect.num)
        frame->sample_aspect_ratio = aspect;
    const bool crops = in->flags.cropping == CROP_ALL || in->flags.cropping == CROP_CODEC;
    const int status = crops ? av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED) : 0;
    return status < 0 ? status : apply_rotation_flags(frame, &in->flags);
}
