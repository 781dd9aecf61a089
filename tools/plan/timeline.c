/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plan/timeline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/hash.h"
#include "tools/common/console.h"
#include "tools/common/programs.h"

#define NO_TIME INT64_MIN

enum {
    MICROSECONDS = 1000000,
    LONGEST_GAP = 10, /* seconds: ffmpeg's -dts_delta_threshold */
    /* The frames that are compared with the packets, and the reordering that they may need. */
    HEAD_FRAMES = 4,
    MOST_REORDERED = 16,
};

typedef struct Probe {
    const char *ffprobe, *path;
    const VmafHipMessages *refusals;
    Timeline *timeline;
    int64_t capacity;
    int64_t n_packets, head_packets, frames_since_first_key;
    int64_t tick_numerator, tick_denominator;
    int64_t stream_start, file_start; /* in ticks, and in microseconds */
    bool may_jump;                    /* ffmpeg closes gaps in this container's timestamps */
    int n_decoded;
    int64_t decoded[HEAD_FRAMES];
} Probe;

static int64_t integer_field(const char *line, const char *name)
{
    const char *value = field_in(line, name);
    char *end;
    const int64_t number = strtoll(value, &end, 10);
    return end == value ? NO_TIME : number;
}

static int take_packet(Probe *p, const char *line)
{
    Timeline *t = p->timeline;
    const char *flags = field_in(line, "flags");
    p->n_packets++;
    t->hash = vh_hash_string(t->hash, line);
    /* An edit list hides this packet's frame. */
    if (flags[0] && flags[1] == 'D')
        return 0;
    if (t->n_frames == p->capacity) {
        p->capacity = 2 * p->capacity + 1024;
        TimelineFrame *frames = realloc(t->frames, p->capacity * sizeof *frames);
        if (!frames)
            return vh_out_of_memory(&console);
        t->frames = frames;
    }
    const bool key = flags[0] == 'K';
    t->frames[t->n_frames++] =
        (TimelineFrame){integer_field(line, "pts"), integer_field(line, "dts"), key};
    p->frames_since_first_key += key || p->frames_since_first_key;
    if (p->frames_since_first_key <= HEAD_FRAMES + MOST_REORDERED)
        p->head_packets = p->n_packets;
    return 0;
}

static void take_stream(Probe *p, const char *line)
{
    char *slash;
    p->tick_numerator = strtoll(field_in(line, "time_base"), &slash, 10);
    p->tick_denominator = *slash == '/' ? strtoll(slash + 1, NULL, 10) : 0;
    p->stream_start = integer_field(line, "start_pts");
}

static void take_format(Probe *p, const char *line)
{
    const char *name = field_in(line, "format_name");
    p->file_start = llround(vh_strtod(field_in(line, "start_time"), NULL) * MICROSECONDS);
    p->may_jump = starts_with_word(name, "mpegts") || starts_with_word(name, "mpeg") ||
                  starts_with_word(name, "ogg");
    if (starts_with_word(name, "matroska"))
        p->timeline->aim = AIM_AT_FRAME;
    else if (starts_with_word(name, "mov"))
        p->timeline->aim = AIM_AT_KEY_PTS;
}

static int take_line(void *context, const char *line)
{
    Probe *p = context;
    if (starts_with_word(line, "packet"))
        return take_packet(p, line);
    if (starts_with_word(line, "stream"))
        take_stream(p, line);
    else if (starts_with_word(line, "format"))
        take_format(p, line);
    else if (starts_with_word(line, "frame") && p->n_decoded < HEAD_FRAMES)
        p->decoded[p->n_decoded++] = integer_field(line, "best_effort_timestamp");
    return 0;
}

static int run_ffprobe(Probe *p, const char *entries, const char *interval)
{
    /* clang-format off */
    const char *const argv[] = {
        p->ffprobe, "-v", "error", "-threads", "auto", "-select_streams", "V:0",
        "-show_entries", entries, "-show_data_hash", "murmur3", "-of", "compact", "-i", p->path,
        interval ? "-read_intervals" : NULL, interval, NULL,
    };
    /* clang-format on */
    return read_program(argv, take_line, p);
}

static int refuse(const Probe *p, const char *reason)
{
    return vh_fail(p->refusals, -ENOTSUP, "cannot seek exactly in '%s': %s", p->path, reason);
}

static int check_packet_order(const Probe *p)
{
    const Timeline *t = p->timeline;
    int64_t last_dts = NO_TIME;
    int64_t last_key = NO_TIME;
    for (const TimelineFrame *f = t->frames; f < t->frames + t->n_frames; f++) {
        if (f->pts == NO_TIME)
            return refuse(p, "some of its frames have no timestamp");
        const bool jumps =
            p->may_jump && last_dts != NO_TIME && f->dts != NO_TIME &&
            (f->dts < last_dts || (double)(f->dts - last_dts) * t->tick > LONGEST_GAP);
        if (jumps || (f->key && f->pts < last_key))
            return refuse(p, "its timestamps jump");
        last_dts = f->dts;
        last_key = f->key ? f->pts : last_key;
    }
    return 0;
}

static int by_pts(const void *a, const void *b)
{
    const int64_t x = ((const TimelineFrame *)a)->pts;
    const int64_t y = ((const TimelineFrame *)b)->pts;
    return (x > y) - (x < y);
}

static int sort_frames(const Probe *p)
{
    const Timeline *t = p->timeline;
    qsort(t->frames, t->n_frames, sizeof *t->frames, by_pts);
    for (int64_t i = 1; i < t->n_frames; i++)
        if (t->frames[i].pts == t->frames[i - 1].pts)
            return refuse(p, "some of its frames share a timestamp");
    return 0;
}

/* A video that was cut from a longer one may start with packets that give no frame. */
static int match_decoder(Probe *p)
{
    Timeline *t = p->timeline;
    char interval[32];
    (void)snprintf(interval, sizeof interval, "%%+#%lld", (long long)p->head_packets);
    const int status = run_ffprobe(p, "frame=best_effort_timestamp", interval);
    if (status < 0)
        return status;
    if (!p->n_decoded)
        return vh_fail(&console, -EINVAL, "'%s' cannot decode '%s'", p->ffprobe, p->path);
    int64_t lost = 0;
    while (lost < t->n_frames && t->frames[lost].pts < p->decoded[0])
        lost++;
    t->n_frames -= lost;
    memmove(t->frames, t->frames + lost, t->n_frames * sizeof *t->frames);
    for (int i = 0; i < p->n_decoded; i++)
        if (i == t->n_frames || t->frames[i].pts != p->decoded[i])
            return refuse(p, "its packets do not give one frame each");
    return 0;
}

/* Rounds as av_rescale does. */
static int64_t rescale(int64_t value, int64_t numerator, int64_t denominator)
{
    const __int128 product = (__int128)value * numerator;
    return (int64_t)((product + (product < 0 ? -denominator : denominator) / 2) / denominator);
}

/* Where timestamps may jump, ffmpeg counts from the streams in use, not from the file's start. */
static void remove_start_time(const Probe *p)
{
    Timeline *t = p->timeline;
    const int64_t scale = p->tick_numerator * MICROSECONDS;
    const int64_t start = p->may_jump && p->stream_start != NO_TIME
                              ? rescale(p->stream_start, scale, p->tick_denominator)
                              : p->file_start;
    const int64_t offset = rescale(start, p->tick_denominator, scale);
    for (TimelineFrame *f = t->frames; f < t->frames + t->n_frames; f++) {
        f->dts = (f->dts == NO_TIME ? f->pts : f->dts) - offset;
        f->pts -= offset;
    }
    t->origin = (double)offset * t->tick - (double)p->file_start / MICROSECONDS;
}

int timeline_read(Timeline *timeline, const char *ffprobe, const char *path,
                  const VmafHipMessages *refusals)
{
    Probe p = {.ffprobe = ffprobe, .path = path, .refusals = refusals, .timeline = timeline};
    *timeline = (Timeline){.hash = VH_HASH_START};
    int status = run_ffprobe(&p,
                             "packet=pts,dts,flags,data_hash:stream=time_base,start_pts:"
                             "format=format_name,start_time",
                             NULL);
    if (status < 0)
        return status;
    if (!timeline->n_frames || p.tick_numerator <= 0 || p.tick_denominator <= 0)
        return vh_fail(&console, -EINVAL, "'%s' has no video", path);
    timeline->tick = (double)p.tick_numerator / (double)p.tick_denominator;
    status = check_packet_order(&p);
    if (status == 0)
        status = sort_frames(&p);
    if (status == 0)
        status = match_decoder(&p);
    if (status == 0)
        remove_start_time(&p);
    return status;
}

void timeline_free(Timeline *timeline)
{
    free(timeline->frames);
    *timeline = (Timeline){0};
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
