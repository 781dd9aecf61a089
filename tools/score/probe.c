/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/probe.h"

#include <strings.h>

#include "base/file.h"
#include "compute/processor.h"
#include "tools/common/argv.h"
#include "tools/common/parallel.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"
#include "tools/media/input.h"

static Video *nth_video(const Rows *rows, int index)
{
    return index < rows->count ? &rows->items[index].encode : rows->references[index - rows->count];
}

static void choose_flags(const ScoreOptions *o, Video *video, int side)
{
    const char *dot = strrchr(video->name, '.');
    const bool is_raw = dot && (!strcasecmp(dot, ".yuv") || !strcasecmp(dot, ".raw"));
    if (is_raw && o->raw_size)
        argv_add(&video->flags, "-f", "rawvideo", "-video_size", o->raw_size, "-pixel_format",
                 o->raw_format ? o->raw_format : "yuv420p", "-framerate",
                 o->raw_rate ? o->raw_rate : "25", NULL);
    argv_append(&video->flags, &o->input_flags[side]);
    if (is_raw && !video->flags.length)
        vh_text_add(&video->problem, "raw video needs --raw-size, and perhaps --raw-format");
    media_add_literal_flags(&video->flags, video->location.data);
    note_secrets(video->location.data, &video->flags);
    video->filter = o->filters[side];
    video->is_pipe = is_pipe(video->location.data);
}

static const char *path_of_pipe(const Video *video)
{
    return strcmp(video->location.data, "-") ? path_of_location(video->location.data)
                                             : "/dev/stdin";
}

static void probe_nth(void *context, int index, void *local)
{
    (void)local;
    const Rows *rows = context;
    Video *video = nth_video(rows, index);
    for (int i = 0;
         video->is_pipe && !video->problem.length && i < rows->count + rows->n_references; i++)
        if (i != index && vh_same_file(path_of_pipe(video), path_of_pipe(nth_video(rows, i))))
            vh_text_add(&video->problem,
                        "it is a pipe, which can be read only once, but is named twice");
    if (video->is_pipe || video->problem.length)
        return;
    MediaInput input;
    if (media_input_glance(&input, &(MediaSource){video->location.data, &video->flags, NULL}) < 0)
        vh_text_add(&video->problem, input.cause.length ? input.cause.data : "out of host memory");
    else
        video->info = input.info;
    media_input_close(&input);
}

void probe_videos(const ScoreOptions *options, Rows *rows)
{
    const int count = rows->count + rows->n_references;
    for (int i = 0; i < count; i++)
        choose_flags(options, nth_video(rows, i), i < rows->count ? VH_DISTORTED : VH_REFERENCE);
    parallel_for(count, VH_MIN(vh_usable_cores() + 1, 16), probe_nth, rows);
}
