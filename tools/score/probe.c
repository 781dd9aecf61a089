/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/probe.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/option_syntax.h"
#include "compute/processor.h"
#include "tools/common/argv.h"
#include "tools/common/console.h"
#include "tools/common/parallel.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"
#include "tools/media/input.h"
#include "tools/score/raw.h"
#include "tools/score/renditions.h"

typedef struct Probe {
    Rows *rows;
    bool may_glance; /* no raw file or printed command goes by another's pixel format */
} Probe;

static void choose_flags(const ScoreOptions *o, Video *video, int side)
{
    const char *own_filter =
        vh_option_in(video->own, side == VH_DISTORTED ? "distorted_filter" : "reference_filter");
    argv_append(&video->flags, &o->input_flags[side]);
    media_add_literal_flags(&video->flags, video->location.data);
    note_secrets(video->location.data, &video->flags);
    video->filter = own_filter ? own_filter : o->filters[side];
    video->is_pipe = is_pipe(video->location.data);
    video->needs_probe = !is_raw(video);
}

static const char *path_of_pipe(const Video *video)
{
    return strcmp(video->location.data, "-") ? path_of_location(video->location.data)
                                             : "/dev/stdin";
}

static double file_bytes(const MediaInput *input)
{
    struct stat about;
    if (input->file->pb)
        return (double)avio_size(input->file->pb);
    return stat(path_of_location(input->source.location), &about) == 0 ? (double)about.st_size : 0;
}

static void probe_nth(void *context, int index, void *local)
{
    (void)local;
    const Probe *probe = context;
    const Rows *rows = probe->rows;
    Video *video = nth_video(rows, index);
    if (!video->needs_probe)
        return;
    video->needs_probe = false;
    for (int i = 0;
         video->is_pipe && !video->problem.length && i < rows->count + rows->n_references; i++)
        if (i != index && vh_same_file(path_of_pipe(video), path_of_pipe(nth_video(rows, i))))
            vh_text_add(&video->problem,
                        "it is a pipe, which can be read only once, but is named twice");
    if (video->is_pipe || video->problem.length)
        return;
    MediaInput input;
    const MediaSource source = {video->location.data, &video->flags, NULL};
    const int status =
        probe->may_glance ? media_input_glance(&input, &source) : media_input_open(&input, &source);
    if (status < 0) {
        vh_text_add(&video->problem, input.cause.length ? input.cause.data : "out of host memory");
    } else {
        video->info = input.info;
        video->file_bytes = file_bytes(&input);
    }
    video->is_audio = status == AVERROR_STREAM_NOT_FOUND;
    if (input.flags.rendition < 0) {
        video->manifest = input.streaming.manifest;
        input.streaming.manifest = (Manifest){0};
    }
    media_input_close(&input);
}

static void probe_pending(const ScoreOptions *o, Rows *rows)
{
    const int count = rows->count + rows->n_references;
    Probe probe = {rows, !o->dry_run};
    for (int i = 0; i < count; i++)
        probe.may_glance &= !is_raw(nth_video(rows, i));
    parallel_for(count, VH_MIN(vh_usable_cores() + 1, 16), probe_nth, &probe);
}

static double rate_of(const MediaInfo *info)
{
    return info->rate[0] ? (double)info->rate[0] / info->rate[1] : 0;
}

/* A ladder's source is as large as its largest rung, and as fast as its fastest. */
static void note_partner(MediaInfo *partner, const MediaInfo *encode)
{
    const MediaInfo fastest = rate_of(encode) > rate_of(partner) ? *encode : *partner;
    if ((int64_t)encode->width * encode->height > (int64_t)partner->width * partner->height)
        *partner = *encode;
    memcpy(partner->rate, fastest.rate, sizeof partner->rate);
}

static void complete_raw(const ScoreOptions *o, Video *video, MediaInfo partner)
{
    video->info = (MediaInfo){.seconds = NAN};
    if (!video->problem.length)
        add_raw_flags(video, o, &partner);
    video->needs_probe = true;
}

/* References first, so that a raw encode can go by a raw reference. */
static void probe_raw(const ScoreOptions *o, Rows *rows)
{
    Row *const end = rows->items + rows->count;
    for (Row *row = rows->items; row < end; row++)
        if (is_raw(row->reference))
            note_partner(&row->reference->info, &row->encode.info);
    for (int i = 0; i < rows->n_references; i++)
        if (is_raw(rows->references[i]))
            complete_raw(o, rows->references[i], rows->references[i]->info);
    probe_pending(o, rows);
    for (Row *row = rows->items; row < end; row++)
        if (is_raw(&row->encode))
            complete_raw(o, &row->encode, row->reference->info);
    probe_pending(o, rows);
}

int probe_videos(const ScoreOptions *options, Rows *rows)
{
    for (int i = 0; i < rows->count + rows->n_references; i++)
        choose_flags(options, nth_video(rows, i), i < rows->count ? VH_DISTORTED : VH_REFERENCE);
    probe_pending(options, rows);
    if (add_renditions(rows) < 0)
        return vh_out_of_memory(&console);
    probe_pending(options, rows);
    drop_audio_renditions(rows);
    probe_raw(options, rows);
    return 0;
}
