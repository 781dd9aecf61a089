/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/video.h"

#include <libavfilter/buffersink.h>

#include "tools/media/chain.h"
#include "tools/media/messages.h"

enum { ALL_FRAMES = 0 };

static int fail(MediaVideo *v, int status, const VhText *cause)
{
    vh_text_clear(&v->cause);
    vh_text_add(&v->cause, status == AVERROR_EOF ? "it has no such frame" : vh_text_string(cause));
    v->number = INT64_MAX;
    return status;
}

static int read_next(MediaVideo *v)
{
    const int status = media_graph_read(&v->graph, v->frame);
    if (status < 0)
        return fail(v, status, v->input.failure ? &v->decoder.input.cause : &v->graph.cause);
    v->frame_rate = av_buffersink_get_frame_rate(v->graph.sinks[0]);
    v->number++;
    return 0;
}

/* Opening it anew leaves nothing of the old place in the demuxer, the decoder or the filters. */
static int restart(MediaVideo *v, double seek, int64_t n_frames)
{
    media_graph_close(&v->graph);
    media_decoder_close(&v->decoder);
    v->input = (MediaGraphInput){.decoder = &v->decoder};
    v->graph = (MediaGraph){v->chain.data, &v->input, .n_inputs = 1, .n_outputs = 1};
    v->number = -1;
    v->reads_on = !n_frames;
    const int status = media_decoder_open_at(&v->decoder, &v->source, &v->devices, seek, n_frames);
    return status < 0 ? fail(v, status, &v->decoder.input.cause) : read_next(v);
}

int media_video_open(MediaVideo *v, const MediaSource *source, Timelines *timelines)
{
    *v = (MediaVideo){*source, .devices = {.lock = VH_LOCK_INIT}, .frame = av_frame_alloc()};
    media_add_chain(&v->chain, source->filter, 0);
    vh_text_add(&v->chain, "[in0]null[out0]");
    if (!v->frame || v->chain.failed)
        return media_refuse(&v->cause, "out of host memory");
    const int status = restart(v, 0, timelines ? 1 : ALL_FRAMES);
    v->width = v->frame->width;
    v->height = v->frame->height;
    v->timelines = timelines;
    return status;
}

static bool can_seek(MediaVideo *v)
{
    if (v->timelines)
        v->timeline = timelines_find(v->timelines, &v->source);
    v->timelines = NULL;
    return v->timeline;
}

/* A seek counts only if the keyframe then comes out of the decoder. */
static int seek(MediaVideo *v, int64_t number, int64_t key)
{
    int status = restart(v, timeline_seek_time(v->timeline, number), number - key + 1);
    while (status == 0 && v->frame->pts < v->timeline->frames[key].pts)
        status = read_next(v);
    if (status == 0 && v->frame->pts == v->timeline->frames[key].pts) {
        av_log(NULL, AV_LOG_INFO, "Frame %" PRId64 " is decoded from frame %" PRId64 ".\n", number,
               key);
        v->number = key;
        return 0;
    }
    v->timeline = NULL;
    return restart(v, 0, ALL_FRAMES);
}

int media_video_read(MediaVideo *v, int64_t number)
{
    const bool is_behind = number < v->number;
    const bool is_far =
        number > MEDIA_NEAR_FRAMES && (is_behind || number - v->number > MEDIA_NEAR_FRAMES);
    int status = 0;
    if (is_far && can_seek(v)) {
        if (number >= v->timeline->n_frames)
            return fail(v, AVERROR_EOF, NULL);
        const int64_t key = timeline_key_before(v->timeline, number);
        status = is_behind || key > v->number || !v->reads_on ? seek(v, number, key) : 0;
    } else if (is_behind || (is_far && !v->reads_on)) {
        status = restart(v, 0, ALL_FRAMES);
    }
    while (status == 0 && v->number < number)
        status = read_next(v);
    return status;
}

static bool is_nearer(double later, double earlier, double time)
{
    return later - time < time - earlier - 1e-5;
}

int media_video_read_at(MediaVideo *v, double time)
{
    if (can_seek(v)) {
        const Timeline *t = v->timeline;
        const int64_t before = timeline_frame_at(t, time),
                      after = FFMIN(before + 1, t->n_frames - 1);
        return media_video_read(
            v, is_nearer(timeline_seconds(t, after), timeline_seconds(t, before), time) ? after
                                                                                        : before);
    }
    int status = v->number == INT64_MAX || media_seconds(v->frame) > time || !v->reads_on
                     ? restart(v, 0, ALL_FRAMES)
                     : 0;
    while (status == 0 && media_seconds(v->frame) < time - 1e-5) {
        const double earlier = media_seconds(v->frame);
        const int64_t number = v->number;
        status = read_next(v);
        if (status == AVERROR_EOF || (status == 0 && media_seconds(v->frame) >= time &&
                                      !is_nearer(media_seconds(v->frame), earlier, time)))
            return media_video_read(v, number);
    }
    return status;
}

void media_video_close(MediaVideo *v)
{
    media_graph_close(&v->graph);
    media_decoder_close(&v->decoder);
    media_devices_close(&v->devices);
    av_frame_free(&v->frame);
    vh_text_free(&v->chain);
    vh_text_free(&v->cause);
}
