/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/timeline.h"

#include <libavutil/avstring.h>
#include <libavutil/murmur3.h>

#include "tools/common/paths.h"
#include "tools/media/chain.h"
#include "tools/media/decoder.h"
#include "tools/media/messages.h"

enum {
    LONGEST_GAP = 10, /* seconds: ffmpeg closes a longer one */
    HEAD_FRAMES = 4,  /* that are decoded, and compared with the packets */
};

static int refuse(VhText *cause, const char *reason)
{
    vh_text_add(cause, reason);
    return -ENOTSUP;
}

static int add_frame(Timeline *t, int64_t *capacity, const AVPacket *packet)
{
    if (t->n_frames == *capacity) {
        *capacity = 2 * *capacity + 1024;
        TimelineFrame *frames = realloc(t->frames, *capacity * sizeof *frames);
        if (!frames)
            return -ENOMEM;
        t->frames = frames;
    }
    t->frames[t->n_frames++] =
        (TimelineFrame){packet->pts, packet->dts, packet->flags & AV_PKT_FLAG_KEY};
    return 0;
}

static int list_packets(Timeline *t, MediaInput *in, bool with_hash)
{
    AVPacket *packet = av_packet_alloc();
    struct AVMurMur3 *hash = av_murmur3_alloc();
    int64_t capacity = 0;
    int status = packet && hash ? 0 : -ENOMEM;
    while (status == 0 && (status = media_input_read(in, packet)) == 0) {
        if (with_hash) {
            uint64_t digest[2];
            av_murmur3_init_seeded(hash, t->hash ^ (uint64_t)packet->pts);
            av_murmur3_update(hash, packet->data, packet->size);
            av_murmur3_final(hash, (uint8_t *)digest);
            t->hash = digest[0];
        }
        /* An edit list hides such a packet's frame. */
        if (!(packet->flags & AV_PKT_FLAG_DISCARD))
            status = add_frame(t, &capacity, packet);
    }
    av_packet_free(&packet);
    av_free(hash);
    if (status == AVERROR_EOF)
        return t->n_frames ? 0 : media_refuse(&in->cause, "it has no frame");
    return in->cause.length ? status : media_refuse(&in->cause, "out of host memory");
}

static int check_packet_order(const Timeline *t, int format_flags, VhText *cause)
{
    int64_t last_dts = AV_NOPTS_VALUE, last_key = AV_NOPTS_VALUE;
    for (const TimelineFrame *f = t->frames; f < t->frames + t->n_frames; f++) {
        if (f->pts == AV_NOPTS_VALUE || format_flags & AVFMT_NOTIMESTAMPS)
            return refuse(cause, "some of its frames have no timestamp");
        const bool jumps =
            format_flags & AVFMT_TS_DISCONT && last_dts != AV_NOPTS_VALUE &&
            f->dts != AV_NOPTS_VALUE &&
            (f->dts < last_dts || ((double)f->dts - (double)last_dts) * t->tick > LONGEST_GAP);
        if (jumps || (f->key && f->pts < last_key))
            return refuse(cause, "its timestamps jump");
        last_dts = f->dts;
        last_key = f->key ? f->pts : last_key;
    }
    return 0;
}

static int by_pts(const void *a, const void *b)
{
    return FFDIFFSIGN(((const TimelineFrame *)a)->pts, ((const TimelineFrame *)b)->pts);
}

static int sort_frames(Timeline *t, const MediaInput *in, VhText *cause)
{
    const int64_t offset = av_rescale_q(in->offset, AV_TIME_BASE_Q, in->stream->time_base);
    t->origin = -(double)offset * t->tick - (double)in->start_time / AV_TIME_BASE;
    qsort(t->frames, t->n_frames, sizeof *t->frames, by_pts);
    for (TimelineFrame *f = t->frames; f < t->frames + t->n_frames; f++) {
        f->dts = av_sat_add64(f->dts == AV_NOPTS_VALUE ? f->pts : f->dts, offset);
        f->pts = av_sat_add64(f->pts, offset);
        if (f > t->frames && f->pts == f[-1].pts)
            return refuse(cause, "some of its frames share a timestamp");
    }
    return 0;
}

/* A video that was cut from a longer one may start with packets that give no frame. */
static int match_decoder(Timeline *t, const MediaSource *source, VhText *cause)
{
    MediaDecoder decoder;
    AVFrame *frame = NULL;
    int64_t lost = 0;
    int status =
        media_decoder_open_at(&decoder, &(MediaSource){source->location, source->flags, NULL}, NULL,
                              0, HEAD_FRAMES * MEDIA_FRAMES_A_THREAD);
    if (status < 0)
        vh_text_add(cause, vh_text_string(&decoder.input.cause));
    for (int i = 0; i < HEAD_FRAMES && status == 0 && media_decoder_read(&decoder, &frame) == 0;
         i++) {
        while (!i && lost < t->n_frames && t->frames[lost].pts < frame->pts)
            lost++;
        if (lost + i == t->n_frames || t->frames[lost + i].pts != frame->pts)
            status = refuse(cause, "its packets do not give one frame each");
        av_frame_free(&frame);
    }
    media_decoder_close(&decoder);
    t->n_frames -= lost;
    memmove(t->frames, t->frames + lost, t->n_frames * sizeof *t->frames);
    return status;
}

int timeline_read(Timeline *t, const MediaSource *source, bool with_hash, VhText *cause)
{
    MediaInput in;
    *t = (Timeline){0};
    int status = media_input_open(&in, source) ?: list_packets(t, &in, with_hash);
    vh_text_add(cause, vh_text_string(&in.cause));
    if (status == 0) {
        const AVInputFormat *format = in.file->iformat;
        t->tick = av_q2d(in.stream->time_base);
        t->aim = av_match_name("matroska", format->name) ? AIM_AT_FRAME
                 : av_match_name("mov", format->name)    ? AIM_AT_KEY_PTS
                                                         : AIM_AT_KEY_DTS;
        status = check_packet_order(t, format->flags, cause) ?: sort_frames(t, &in, cause);
    }
    media_input_close(&in);
    return status ?: match_decoder(t, source, cause);
}

void timeline_free(Timeline *timeline)
{
    free(timeline->frames);
    *timeline = (Timeline){0};
}

typedef struct SharedTimeline {
    struct SharedTimeline *next;
    MediaSource source;
    VhLock lock; /* held while it is read */
    Timeline timeline;
} SharedTimeline;

/* Some flags and filters number the frames otherwise than the packets do. */
static bool keeps_numbers(const MediaSource *source)
{
    MediaFlags flags;
    VhText ignored = {0};
    const bool keeps = media_flags_parse(&flags, source->flags, &ignored) == 0 &&
                       flags.start == AV_NOPTS_VALUE && flags.duration == AV_NOPTS_VALUE &&
                       !flags.rate.num &&
                       !(source->filter && media_find_temporal_filter(source->filter));
    media_flags_free(&flags);
    vh_text_free(&ignored);
    return keeps;
}

const Timeline *timelines_find(Timelines *timelines, const MediaSource *source)
{
    if (is_pipe(source->location) || !keeps_numbers(source))
        return NULL;
    vh_lock(&timelines->lock);
    SharedTimeline *shared = timelines->first;
    while (shared && (shared->source.flags != source->flags ||
                      strcmp(shared->source.location, source->location) != 0))
        shared = shared->next;
    const bool is_new = !shared && (shared = malloc(sizeof *shared));
    if (is_new) {
        *shared = (SharedTimeline){timelines->first, *source, .lock = VH_LOCK_INIT};
        timelines->first = shared;
        vh_lock(&shared->lock);
    }
    vh_unlock(&timelines->lock);
    if (!shared)
        return NULL;
    VhText ignored = {0};
    if (!is_new)
        vh_lock(&shared->lock);
    else if (timeline_read(&shared->timeline, source, false, &ignored) < 0)
        timeline_free(&shared->timeline);
    vh_unlock(&shared->lock);
    vh_text_free(&ignored);
    return shared->timeline.n_frames ? &shared->timeline : NULL;
}

void timelines_free(Timelines *timelines)
{
    for (SharedTimeline *shared; (shared = timelines->first); free(shared)) {
        timelines->first = shared->next;
        timeline_free(&shared->timeline);
    }
}

int64_t timeline_frame_at(const Timeline *t, double time)
{
    int64_t low = 0;
    int64_t high = t->n_frames - 1;
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (timeline_seconds(t, middle) <= time)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

int64_t timeline_key_before(const Timeline *timeline, int64_t frame)
{
    while (frame > 0 && !timeline->frames[frame].key)
        frame--;
    return frame;
}

double timeline_seek_time(const Timeline *timeline, int64_t frame)
{
    const TimelineFrame *key = &timeline->frames[timeline_key_before(timeline, frame)];
    const int64_t aims[] = {
        [AIM_AT_KEY_DTS] = key->dts,
        [AIM_AT_KEY_PTS] = key->pts,
        [AIM_AT_FRAME] = timeline->frames[frame].pts,
    };
    if (key == timeline->frames)
        return 0;
    return fmax(0, timeline->origin + (double)aims[timeline->aim] * timeline->tick);
}
