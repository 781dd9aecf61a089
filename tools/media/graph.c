/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/graph.h"

#include <inttypes.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/avstring.h>
#include <libavutil/display.h>

#include "tools/common/signals.h"
#include "tools/media/frames.h"
#include "tools/media/messages.h"

#define HAS_ALPHA_MODE (LIBAVFILTER_VERSION_INT >= AV_VERSION_INT(11, 8, 100))

static const int32_t *display_matrix(const AVFrame *frame)
{
    static const int32_t upright[9] = {1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30};
    const AVFrameSideData *matrix = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    return matrix && matrix->size >= sizeof upright ? (const int32_t *)matrix->data : upright;
}

static void add_rotation(VhText *chain, const int32_t matrix[9])
{
    const double clockwise = fmod(360 - round(av_display_rotation_get(matrix)), 360);
    if (clockwise == 90)
        vh_text_add(chain, matrix[3] > 0 ? ",transpose=cclock_flip" : ",transpose=clock");
    else if (clockwise == 270)
        vh_text_add(chain, matrix[3] < 0 ? ",transpose=clock_flip" : ",transpose=cclock");
    else if (clockwise == 0 || clockwise == 180)
        vh_text_printf(chain, "%s%s", matrix[0] < 0 ? ",hflip" : "", matrix[4] < 0 ? ",vflip" : "");
    else if (clockwise > 1)
        vh_text_printf(chain, ",rotate=%f*PI/180", clockwise);
}

/* The graph is built as for software decoding, so that it converts the other inputs alike. */
static bool passes_for_software(const MediaGraphInput *in, const AVFrame *frame)
{
    return frame->hw_frames_ctx && in->decoder && in->decoder->mixes_frames;
}

static enum AVPixelFormat format_of(const MediaGraphInput *in, const AVFrame *frame)
{
    return passes_for_software(in, frame) ? media_planar_format(frame) : frame->format;
}

/* NULL if its link is one of frames in host memory. */
static AVBufferRef *hardware_of(const MediaGraphInput *in, const AVFrame *frame)
{
    return passes_for_software(in, frame) ? NULL : frame->hw_frames_ctx;
}

/* What ffmpeg puts between an input and the graph that it is given. */
static void add_implicit_filters(VhText *chain, const MediaGraphInput *input)
{
    const MediaInput *in = &input->decoder->input;
    const uint32_t *crop = in->crop;
    const bool has_start = in->flags.start != AV_NOPTS_VALUE;
    if (crop[0] | crop[1] | crop[2] | crop[3])
        vh_text_printf(chain, ",crop=iw-%u-%u:ih-%u-%u:%u:%u", crop[2], crop[3], crop[0], crop[1],
                       crop[2], crop[0]);
    if (!hardware_of(input, input->model))
        add_rotation(chain, display_matrix(input->model));
    if (in->flags.duration != AV_NOPTS_VALUE)
        vh_text_printf(chain, ",trim=%sduration=%" PRId64 "us", has_start ? "start=0:" : "",
                       in->flags.duration);
    else if (has_start)
        vh_text_add(chain, ",trim=start=0");
}

static AVFilterContext *find_filter(const MediaGraph *g, const char *name, int index)
{
    char full_name[32];
    vh_snprintf(full_name, sizeof full_name, "%s%d", name, index);
    return avfilter_graph_get_filter(g->filters, full_name);
}

static int set_parameters(const MediaGraphInput *in)
{
    const AVFrame *frame = in->model;
    AVBufferSrcParameters *p = av_buffersrc_parameters_alloc();
    if (!p)
        return AVERROR(ENOMEM);
    p->format = format_of(in, frame);
    p->width = frame->width;
    p->height = frame->height;
    p->time_base = frame->time_base;
    p->frame_rate = in->decoder ? in->decoder->input.frame_rate : in->frame_rate;
    p->sample_aspect_ratio = frame->sample_aspect_ratio;
    p->color_space = frame->colorspace;
    p->color_range = frame->color_range;
    p->hw_frames_ctx = hardware_of(in, frame);
#if HAS_ALPHA_MODE
    p->alpha_mode = frame->alpha_mode;
#endif
    const int status = av_buffersrc_parameters_set(in->source, p);
    av_free(p);
    return status;
}

static bool needs_new_graph(const MediaGraphInput *in, const AVFrame *b)
{
    const AVFrame *a = in->model;
    const AVBufferRef *pools[2] = {hardware_of(in, a), hardware_of(in, b)};
#if HAS_ALPHA_MODE
    if (a->alpha_mode != b->alpha_mode)
        return true;
#endif
    return format_of(in, a) != format_of(in, b) || a->width != b->width || a->height != b->height ||
           a->colorspace != b->colorspace || a->color_range != b->color_range ||
           (pools[0] ? pools[0]->data : NULL) != (pools[1] ? pools[1]->data : NULL) ||
           memcmp(display_matrix(a), display_matrix(b), sizeof(int32_t[9])) != 0;
}

static void describe(void *opaque, const AVFilterContext *source, AVVmafHipSource *about)
{
    const MediaGraph *g = opaque;
    for (const MediaGraphInput *in = g->inputs; in < g->inputs + g->n_inputs; in++) {
        const MediaInput *origin = in->decoder ? &in->decoder->input : in->origin;
        if (in->source == source && origin) {
            about->file = origin->file;
            about->stream = origin->stream;
        }
    }
}

/* Between the making of the filters and their start. One such as hwupload gets the last device. */
static int prepare_filters(MediaGraph *g)
{
    const AVBufferRef *device = NULL;
    int status = 0;
    for (int i = 0; i < g->n_outputs; i++)
        g->sinks[i] = find_filter(g, "buffersink@output", i);
    for (int i = 0; i < g->n_inputs && status >= 0; i++) {
        const MediaDecoder *decoder = g->inputs[i].decoder;
        g->inputs[i].source = find_filter(g, "buffer@input", i);
        status = set_parameters(&g->inputs[i]);
        device = decoder && decoder->device ? decoder->device : device;
    }
    for (unsigned i = 0; i < g->filters->nb_filters && status >= 0; i++)
        if (g->filters->filters[i]->filter->flags & AVFILTER_FLAG_HWDEVICE)
            status = av_buffer_replace(&g->filters->filters[i]->hw_device_ctx, device);
    return status;
}

static int create_filters(MediaGraph *g)
{
    VhText text = {0};
    AVFilterGraphSegment *segment = NULL;
    AVFilterInOut *loose_inputs = NULL, *loose_outputs = NULL;
    vh_text_add(&text, g->description);
    for (int i = 0; i < g->n_inputs; i++) {
        vh_text_printf(&text, ";buffer@input%d", i);
        if (g->inputs[i].decoder)
            add_implicit_filters(&text, &g->inputs[i]);
        vh_text_printf(&text, "[%d:V:0]", i);
    }
    for (int i = 0; i < g->n_outputs; i++)
        vh_text_printf(&text, ";[out%d]buffersink@output%d", i, i);
    int status = text.failed ? AVERROR(ENOMEM)
                             : avfilter_graph_segment_parse(g->filters, text.data, 0, &segment);
    if (status >= 0)
        status = avfilter_graph_segment_create_filters(segment, 0);
    /* An open quote in a user's filter swallows the rest. */
    if (status >= 0)
        status = find_filter(g, "buffer@input", 0) ? prepare_filters(g) : AVERROR(EINVAL);
    if (status >= 0)
        status = avfilter_graph_segment_apply(segment, 0, &loose_inputs, &loose_outputs);
    avfilter_inout_free(&loose_inputs);
    avfilter_inout_free(&loose_outputs);
    avfilter_graph_segment_free(&segment);
    vh_text_free(&text);
    return status;
}

/* A decoder's thread is done with its clock by now. */
static int end_input(MediaGraphInput *in, int flags)
{
    const MediaClock *clock = in->decoder ? &in->decoder->clock : NULL;
    if (!clock)
        return av_buffersrc_add_frame_flags(in->source, NULL, flags);
    return av_buffersrc_close(in->source, av_sat_add64(clock->pts, clock->duration), flags);
}

static int build(MediaGraph *g)
{
    const AVVmafHipHost host = {.opaque = g,
                                .describe = describe,
                                .configure = g->configure,
                                .cuda_context = g->cuda_context};
    int status = avfilter_vmaf_hip_drain(g->session, g->filters);
    avfilter_graph_free(&g->filters);
    g->filters = avfilter_graph_alloc();
    if (status >= 0)
        status = g->filters ? create_filters(g) : AVERROR(ENOMEM);
    if (status >= 0)
        status = avfilter_vmaf_hip_attach(&g->session, g->filters, &host);
    if (status >= 0)
        status = avfilter_graph_config(g->filters, NULL);
    for (MediaGraphInput *in = g->inputs; in < g->inputs + g->n_inputs && status >= 0; in++)
        status = in->has_ended ? end_input(in, 0) : 0;
    return status;
}

static int take_frame(MediaGraphInput *in, AVFrame **frame)
{
    int status = AVERROR_EOF;
    if (in->decoder) {
        status = media_decoder_read(in->decoder, frame);
        in->failure = status == AVERROR_EOF ? 0 : status;
    } else if (in->n_frames) {
        in->n_frames--;
        *frame = av_frame_clone(*in->frames++);
        status = *frame ? 0 : AVERROR(ENOMEM);
    }
    in->has_ended = status < 0;
    return status;
}

/* No other filter expects a hardware frame on a link that was not made for one. */
static bool feeds_scorer_directly(const MediaGraphInput *in)
{
    const AVFilterContext *next = in->source->outputs[0]->dst;
    while (av_match_name(next->filter->name, "null,trim"))
        next = next->outputs[0]->dst;
    return !strcmp(next->filter->name, "vmaf_hip");
}

/* Takes the frame over. */
static int send_frame(MediaGraphInput *in, AVFrame *frame, int flags)
{
    if (!frame)
        return AVERROR(ENOMEM);
    if (!hardware_of(in, frame))
        av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    int status = passes_for_software(in, frame) && !feeds_scorer_directly(in)
                     ? media_download_planar(frame)
                     : 0;
    if (status >= 0)
        status = av_buffersrc_add_frame_flags(in->source, frame,
                                              flags | AV_BUFFERSRC_FLAG_NO_CHECK_FORMAT);
    av_frame_free(&frame);
    in->is_refused = status == AVERROR_EOF;
    return in->is_refused ? 0 : status;
}

static int start(MediaGraph *g)
{
    g->sinks = (AVFilterContext **)av_calloc(g->n_outputs, sizeof *g->sinks);
    int status = g->sinks ? 0 : AVERROR(ENOMEM);
    for (int i = 0; i < g->n_inputs && status >= 0; i++)
        status = take_frame(&g->inputs[i], &g->inputs[i].model);
    if (status >= 0)
        status = build(g);
    for (int i = 0; i < g->n_inputs && status >= 0; i++)
        status = send_frame(&g->inputs[i], av_frame_clone(g->inputs[i].model), 0);
    return status;
}

/* Feeding only the input that the graph lacks keeps the others from piling up in it. */
static int feed(MediaGraph *g)
{
    MediaGraphInput *in = NULL;
    for (MediaGraphInput *other = g->inputs; other < g->inputs + g->n_inputs; other++)
        if (!other->has_ended && !other->is_refused &&
            (!in || av_buffersrc_get_nb_failed_requests(other->source) >
                        av_buffersrc_get_nb_failed_requests(in->source)))
            in = other;
    if (!in)
        return AVERROR_BUG;
    AVFrame *frame = NULL;
    int status = take_frame(in, &frame);
    if (status < 0)
        return status == AVERROR_EOF ? end_input(in, AV_BUFFERSRC_FLAG_PUSH) : end_input(in, 0) ?: status;
    if (!needs_new_graph(in, frame))
        return send_frame(in, frame, AV_BUFFERSRC_FLAG_PUSH);
    av_frame_free(&in->model);
    in->model = frame;
    status = build(g);
    return status < 0 ? status : send_frame(in, av_frame_clone(frame), AV_BUFFERSRC_FLAG_PUSH);
}

static int next_frame(MediaGraph *g, AVFrame *frame)
{
    int status = g->sinks ? 0 : start(g);
    while (status >= 0 && !was_interrupted()) {
        for (int i = 0; i < g->n_outputs; i++) {
            status =
                av_buffersink_get_frame_flags(g->sinks[i], frame, AV_BUFFERSINK_FLAG_NO_REQUEST);
            frame->time_base = av_buffersink_get_time_base(g->sinks[i]);
            if (status != AVERROR(EAGAIN) && status != AVERROR_EOF)
                return status < 0 ? status : i;
        }
        status = avfilter_graph_request_oldest(g->filters);
        if (status == AVERROR(EAGAIN))
            status = feed(g);
    }
    return status < 0 ? status : AVERROR_EXIT;
}

int media_graph_read(MediaGraph *g, AVFrame *frame)
{
    media_clear_error();
    av_frame_unref(frame);
    const int status = next_frame(g, frame);
    vh_text_clear(&g->cause);
    return status >= 0 || status == AVERROR_EOF ? status : media_fail(&g->cause, status);
}

void media_graph_fail(MediaGraph *g, const char *cause)
{
    avfilter_graph_free(&g->filters);
    avfilter_vmaf_hip_fail(g->session, cause);
}

void media_graph_finish(MediaGraph *g)
{
    avfilter_graph_free(&g->filters);
    avfilter_vmaf_hip_finish(g->session);
}

void media_graph_close(MediaGraph *g)
{
    avfilter_graph_free(&g->filters);
    avfilter_vmaf_hip_free(&g->session);
    for (int i = 0; i < g->n_inputs; i++)
        av_frame_free(&g->inputs[i].model);
    av_freep((void *)&g->sinks);
    vh_text_free(&g->cause);
}

int media_filter_frame(AVFrame *result, AVFrame *frame, const VhText *chain, VhText *cause)
{
    VhText description = {0};
    vh_text_printf(&description, "[0:V:0]%s[out0]", vh_text_string(chain));
    MediaGraph graph = {description.data, &(MediaGraphInput){.frames = &frame, .n_frames = 1},
                        .n_inputs = 1, .n_outputs = 1};
    const int status =
        description.failed || chain->failed ? AVERROR(ENOMEM) : media_graph_read(&graph, result);
    vh_text_add(cause, vh_text_string(&graph.cause));
    media_graph_close(&graph);
    vh_text_free(&description);
    return status;
}
