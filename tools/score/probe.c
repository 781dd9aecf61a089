/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compute/processor.h"
#include "compute/workers.h"
#include "tools/common/secrets.h"
#include "tools/common/words.h"

static bool is_raw(const Video *video)
{
    const char *dot = strrchr(video->name, '.');
    return dot && (!strcasecmp(dot, ".yuv") || !strcasecmp(dot, ".raw"));
}

static void choose_flags(const ScoreOptions *o, Video *video, int side)
{
    if (is_raw(video) && o->raw_size)
        add_words(&video->flags, "-f", "rawvideo", "-video_size", o->raw_size, "-pixel_format",
                  o->raw_format ? o->raw_format : "yuv420p", "-framerate",
                  o->raw_rate ? o->raw_rate : "25", NULL);
    if (o->input_flags[side])
        add_split_words(&video->flags, o->input_flags[side]);
    note_secrets(video->location.data, &video->flags);
}

/* ffprobe refuses the flags that only ffmpeg has. */
static void add_probe(VhText *words, const ScoreOptions *o, const Video *video, const char *entries)
{
    static const char *const ffmpegs_own[] = {
        "-ss",          "-sseof",         "-t",       "-to", "-r", "-itsoffset",
        "-stream_loop", "-reinit_filter", "-readrate"};
    add_words(words, o->ffprobe.data, "-v", "level+error", "-select_streams", "V:0", "-of",
              "compact", "-show_entries", entries, NULL);
    for (const char *flag = NULL; (flag = vh_text_next_item(&video->flags, flag));) {
        size_t own = 0;
        while (own < VH_COUNT(ffmpegs_own) && strcmp(flag, ffmpegs_own[own]) != 0)
            own++;
        if (own < VH_COUNT(ffmpegs_own) && vh_text_next_item(&video->flags, flag))
            flag = vh_text_next_item(&video->flags, flag);
        else if (strcmp(flag, "-noautorotate") != 0)
            add_words(words, flag, NULL);
    }
    add_words(words, "-i", video->location.data, NULL);
}

static double number_in(const char *line, const char *name)
{
    char *end;
    const char *text = field_in(line, name);
    const double number = vh_strtod(text, &end);
    return end > text ? number : NAN;
}

/* These standards fix every sample, and every GPU's decoder takes these formats. */
static bool decodes_alike(const char *line)
{
    const char *codec = field_in(line, "codec_name"), *format = field_in(line, "pix_fmt");
    const char *fields = field_in(line, "field_order");
    return (starts_with_word(codec, "h264") || starts_with_word(codec, "hevc") ||
            starts_with_word(codec, "vp9") || starts_with_word(codec, "av1")) &&
           (starts_with_word(format, "yuv420p") || starts_with_word(format, "yuv420p10le")) &&
           (starts_with_word(fields, "progressive") || starts_with_word(fields, "unknown"));
}

static int take_head_line(void *context, const char *line)
{
    Video *video = context;
    if (strstr(line, "stream|") && number_in(line, "width") > 0) {
        video->width = (int)number_in(line, "width");
        video->height = (int)fmax(number_in(line, "height"), 0);
        video->depth = starts_with_word(field_in(line, "pix_fmt"), "yuv420p") ? 8 : 16;
        /* FFmpeg cannot turn a frame on a GPU, and loses the last row of an odd height's chroma. */
        video->suits_hardware =
            decodes_alike(line) && !strstr(line, "rotation=") && video->height % 2 == 0;
    }
    if (isnan(video->seconds))
        video->seconds = number_in(line, "duration");
    return 0;
}

static void probe_video(const ScoreOptions *o, Video *video)
{
    VhText words = {0}, said = {0};
    add_probe(&words, o, video,
              "stream=codec_name,width,height,pix_fmt,field_order,duration:stream_side_data="
              "rotation:format=duration");
    if (is_raw(video) && !video->flags.length) {
        vh_text_add(&video->problem, "raw video needs --raw-size, and perhaps --raw-format");
    } else if (run_words(&words, take_head_line, video, &said) != 0) {
        add_cause(&video->problem, &said);
        vh_text_add(&video->problem, video->problem.length ? "" : "ffprobe failed");
    } else if (!video->width) {
        vh_text_add(&video->problem, "it has no video that can be decoded");
    }
    /* ffprobe starts some causes with the name, which the row has already. */
    const size_t length = video->location.length;
    if (video->problem.length > length + 2 &&
        !strncmp(video->problem.data, video->location.data, length)) {
        video->problem.length -= length + 2;
        memmove(video->problem.data, video->problem.data + length + 2, video->problem.length + 1);
    }
    vh_text_free(&words);
    vh_text_free(&said);
}

typedef struct Probing {
    const ScoreOptions *options;
    Rows *rows;
} Probing;

static void probe_nth(void *context, int index, void *local)
{
    (void)local;
    const Probing *p = context;
    if (index < p->rows->count)
        probe_video(p->options, &p->rows->items[index].encode);
    else
        probe_video(p->options, p->rows->references[index - p->rows->count]);
}

void probe_videos(const ScoreOptions *options, Rows *rows)
{
    Probing probing = {options, rows};
    const int count = rows->count + rows->n_references;
    for (int i = 0; i < rows->count; i++)
        choose_flags(options, &rows->items[i].encode, VH_DISTORTED);
    for (int i = 0; i < rows->n_references; i++)
        choose_flags(options, rows->references[i], VH_REFERENCE);
    VhWorkers *workers;
    if (vh_workers_create(&workers, VH_MIN(VH_MIN(vh_usable_cores(), 16), count - 1), 0, NULL) ==
        0) {
        vh_workers_for(workers, count, probe_nth, &probing, NULL);
        vh_workers_destroy(&workers);
        return;
    }
    for (int i = 0; i < count; i++)
        probe_nth(&probing, i, NULL);
}

typedef struct Packets {
    double count, bytes, first, last, durations;
    double tick, rate;
} Packets;

static double fraction_in(const char *line, const char *name)
{
    char *slash;
    const double numerator = vh_strtod(field_in(line, name), &slash);
    return *slash == '/' ? numerator / vh_strtod(slash + 1, NULL) : NAN;
}

static int take_packet_line(void *context, const char *line)
{
    Packets *p = context;
    if (strstr(line, "stream|")) {
        p->tick = fraction_in(line, "time_base");
        p->rate = fraction_in(line, "avg_frame_rate");
    } else if (starts_with_word(line, "packet")) {
        p->count++;
        p->bytes += number_in(line, "size");
        p->durations += number_in(line, "duration");
        p->first = fmin(p->first, number_in(line, "pts"));
        p->last = fmax(p->last, number_in(line, "pts"));
    }
    return 0;
}

/* Containers round timestamps, so the stated rate counts where they bear it out. */
static double seconds_of(const Packets *p)
{
    const double stamped = (p->last - p->first) * p->tick * p->count / (p->count - 1);
    const double stated = p->count / p->rate;
    if (!(stamped > 0))
        return isfinite(stated) ? stated : p->durations * p->tick;
    return fabs(stated - stamped) < 0.5 / p->rate ? stated : stamped;
}

void measure_bit_rate(const ScoreOptions *options, Row *row)
{
    VhText words = {0}, said = {0};
    Packets packets = {.first = NAN, .last = NAN};
    add_probe(&words, options, &row->encode,
              "packet=pts,duration,size:stream=time_base,avg_frame_rate");
    if (run_words(&words, take_packet_line, &packets, &said) == 0 && seconds_of(&packets) > 0)
        row->kbps = packets.bytes * 8 / 1000 / seconds_of(&packets);
    vh_text_free(&words);
    vh_text_free(&said);
}
