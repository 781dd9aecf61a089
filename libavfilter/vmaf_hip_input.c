/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <math.h>
#include <string.h>

#include "libavformat/avformat.h"
#include "libavutil/avstring.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"

#include "filters.h"
#include "vmaf_hip_input.h"
#include "vmaf_hip_still.h"
#include "vmaf_hip_upstream.h"

/* FFmpeg gives such a file 25 frames a second, unless a user or its bitstream names another rate.
 */
static bool has_no_rate(const AVFormatContext *file)
{
    const AVClass *class = file->iformat->priv_class;

    return class && av_opt_find(&class, "framerate", NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

static void describe_source(VmafHipInput *in, AVFilterLink *link, const AVVmafHipHost *host)
{
    AVRational rate = ff_filter_link(link)->frame_rate, pixel = link->sample_aspect_ratio;
    const AVVmafHipSource about = ff_vmaf_hip_describe_source(link, host);

    av_strlcpy(in->name, about.name, sizeof(in->name));
    in->source = (VmafHipSource){
        .frame_rate = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0,
        .pixel_aspect = pixel.num > 0 && pixel.den > 0 ? av_q2d(pixel) : 0,
        .is_picture = ff_vmaf_hip_is_picture_format(&about),
        .rate_is_invented =
            about.stream && has_no_rate(about.file) && !av_cmp_q(rate, (AVRational){25, 1}),
    };
    /* An AVIF says 1 frame a second and a GIF 10, which means no more than a PNG's 25. */
    if (in->source.is_picture && about.stream && about.stream->nb_frames == 1)
        in->source.frame_rate = 25;
}

int ff_vmaf_hip_input_bind(VmafHipInput *in, AVFilterLink *link, const VmafHipTarget *target,
                           const AVVmafHipHost *host)
{
    const AVBufferRef *frames = ff_filter_link(link)->hw_frames_ctx;
    int ret = ff_vmaf_hip_crop_fields_hold(link, in->log);

    if (ret < 0)
        return ret;
    if (link->w > VMAFHIP_MAX_SIDE || link->h > VMAFHIP_MAX_SIDE)
        return ff_vmaf_hip_fail(in->log, AVERROR(EINVAL),
                                "%dx%d is too large: the limit is %d a side.", link->w, link->h,
                                VMAFHIP_MAX_SIDE);
    ff_vmaf_hip_rgb_uninit(&in->reader.rgb);
    in->reader.link = link;
    in->reader.crops = ret;
    in->is_on_new_link = in->queue;
    if (in->queue)
        return 0;
    in->reader.target = *target;
    in->reader.is_still = ff_vmaf_hip_is_still(link);
    describe_source(in, link, host);
    in->first_format = link->format;
    in->first_damaged = -1;
    in->last_time = NAN;
    in->queue = av_fifo_alloc2(4, sizeof(AVBufferRef *), 0);
    if (!in->queue)
        return AVERROR(ENOMEM);
    return frames ? av_buffer_replace(&in->device,
                                      ((const AVHWFramesContext *)frames->data)->device_ref)
                  : 0;
}

void ff_vmaf_hip_input_uninit(VmafHipInput *in)
{
    ff_vmaf_hip_input_drop_before(in, INT64_MAX);
    for (VmafHipInput *each = in, *next; each; each = next) {
        next = each->copy;
        av_fifo_freep2(&each->queue);
        ff_vmaf_hip_rgb_uninit(&each->reader.rgb);
        ff_vmaf_hip_profile_uninit(&each->reader.profile);
        av_buffer_unref(&each->device);
        if (each != in)
            av_free(each);
    }
}

double ff_vmaf_hip_picture_time(const VmafHipPicture *picture, AVRational time_base)
{
    int64_t pts = picture->frame->pts;

    if (pts == AV_NOPTS_VALUE)
        return NAN;
    return (double)av_rescale_q(pts, picture->time_base, time_base) * av_q2d(time_base) +
           picture->time_shift;
}

static void continue_time(VmafHipInput *in, VmafHipPicture *picture)
{
    double time = ff_vmaf_hip_picture_time(picture, picture->time_base);

    if (in->is_on_new_link && time + in->time_shift <= in->last_time)
        in->time_shift = in->last_time + in->last_step - time;
    in->is_on_new_link = false;
    picture->time_shift = in->time_shift;
    in->last_step = fmax(time + in->time_shift - in->last_time, 0);
    in->last_time = time + in->time_shift;
}

int ff_vmaf_hip_input_add(VmafHipInput *in, AVFrame *frame)
{
    int64_t number = ff_vmaf_hip_input_end(in);
    AVBufferRef *buffer;
    int ret;

    if (in->first_damaged < 0 &&
        (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT))
        in->first_damaged = number;
    ret = ff_vmaf_hip_picture_read(&buffer, &in->reader, frame, in->log);
    if (ret >= 0 && !av_fifo_can_write(in->queue))
        ret = av_fifo_grow2(in->queue, av_fifo_can_read(in->queue));
    if (ret < 0) {
        av_buffer_unref(&buffer);
        return ret;
    }
    av_fifo_write(in->queue, &buffer, 1);
    ff_vmaf_hip_input_peek(in, number)->view.id = in->first_id + number + 1;
    continue_time(in, ff_vmaf_hip_input_peek(in, number));
    return 0;
}

static int add_to_all(VmafHipInput *in, AVFrame *frame)
{
    int ret = 0;

    for (VmafHipInput *copy = in->copy; copy && ret >= 0; copy = copy->copy) {
        AVFrame *clone = av_frame_clone(frame);

        ret = clone ? ff_vmaf_hip_input_add(copy, clone) : AVERROR(ENOMEM);
    }
    if (ret >= 0)
        return ff_vmaf_hip_input_add(in, frame);
    av_frame_free(&frame);
    return ret;
}

int ff_vmaf_hip_input_pull(VmafHipInput *in)
{
    AVFilterLink *link = in->reader.link;
    int status, arrived = ff_inlink_check_available_frame(link);

    for (VmafHipInput *each = in; each; each = each->copy)
        each->starved = false;
    while (ff_inlink_check_available_frame(link)) {
        AVFrame *frame;
        int ret = ff_inlink_consume_frame(link, &frame);

        if (ret >= 0)
            ret = add_to_all(in, frame);
        if (ret < 0)
            return ret;
    }
    if (in->ended || !ff_inlink_acknowledge_status(link, &status, &in->end_pts))
        return arrived;
    for (VmafHipInput *each = in; each; each = each->copy)
        each->ended = true;
    return status == AVERROR_EOF ? 1 : status;
}

void ff_vmaf_hip_input_close(VmafHipInput *in)
{
    ff_vmaf_hip_input_drop_before(in, INT64_MAX);
    ff_inlink_set_status(in->reader.link, AVERROR_EOF);
    for (; in; in = in->copy) {
        in->ended = true;
        in->starved = false;
    }
}

bool ff_vmaf_hip_input_is_starved(const VmafHipInput *in)
{
    while (in->copy && !in->starved)
        in = in->copy;
    return in->starved;
}

int64_t ff_vmaf_hip_input_end(const VmafHipInput *in)
{
    return in->first + (in->queue ? (int64_t)av_fifo_can_read(in->queue) : 0);
}

AVBufferRef *ff_vmaf_hip_input_buffer(const VmafHipInput *in, int64_t number)
{
    AVBufferRef *buffer;

    if (number < in->first || av_fifo_peek(in->queue, &buffer, 1, number - in->first) < 0)
        return NULL;
    return buffer;
}

VmafHipPicture *ff_vmaf_hip_input_peek(const VmafHipInput *in, int64_t number)
{
    const AVBufferRef *buffer = ff_vmaf_hip_input_buffer(in, number);

    return buffer ? (VmafHipPicture *)buffer->data : NULL;
}

bool ff_vmaf_hip_input_needs_alpha(const VmafHipInput *in)
{
    const VmafHipPicture *first = ff_vmaf_hip_input_peek(in, 0);

    return first->view.alpha && (first->is_transparent || ff_vmaf_hip_input_end(in) > 1);
}

bool ff_vmaf_hip_input_awaits_start(VmafHipInput *in)
{
    const VmafHipPicture *first = ff_vmaf_hip_input_peek(in, 0);

    return ff_vmaf_hip_input_awaits(in, first && first->view.alpha && !first->is_transparent);
}

bool ff_vmaf_hip_input_awaits(VmafHipInput *in, int64_t number)
{
    if (in->ended || number < ff_vmaf_hip_input_end(in))
        return false;
    in->starved = true;
    return true;
}

void ff_vmaf_hip_input_drop_before(VmafHipInput *in, int64_t number)
{
    AVBufferRef *buffer;

    for (; in; in = in->copy)
        for (; in->first < number && in->queue && av_fifo_read(in->queue, &buffer, 1) >= 0;
             in->first++)
            av_buffer_unref(&buffer);
}
