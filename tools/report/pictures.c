/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/pictures.h"

#include <inttypes.h>
#include <unistd.h>

#include "compute/job.h"
#include "tools/common/console.h"
#include "tools/common/paths.h"
#include "tools/common/secrets.h"
#include "tools/common/signals.h"
#include "tools/report/compress.h"
#include "tools/report/script_json.h"

/* In bytes. The first holds the smallest pictures of pure noise, the second a note. */
enum { LEAST_FOR_A_MOMENT = 450000, FOR_TEXT = 8000 };

/* The pictures of one moment. */
typedef struct Task {
    int entry, rank;
    const WorstFrame *worst;
    VhText json, cause; /* one of them, once it has run */
} Task;

typedef struct Run {
    const ReportEntry *entries;
    const PictureOptions *options;
    MediaVideo videos[2]; /* by side; the location is NULL if it is not open */
    int level;
} Run;

/* Each encode's worst moment comes before any second one. */
static int by_urgency(const void *a, const void *b)
{
    const Task *p = a, *q = b;
    return p->rank - q->rank ?: FFDIFFSIGN(p->worst->quality, q->worst->quality) ?: p->entry - q->entry;
}

/* So that a video in which no seek is safe is decoded once for an encode. */
static int by_position(const void *a, const void *b)
{
    const Task *p = a, *q = b;
    return p->entry - q->entry ?: FFDIFFSIGN(p->worst->row, q->worst->row);
}

/* Encodes share their reference, and so its list of packets. */
static int open_video(MediaVideo *video, const MediaSource *source, VhText *cause)
{
    if (video->source.location && !strcmp(video->source.location, source->location))
        return 0;
    media_video_close(video);
    const int status = media_video_open(video, source);
    if (status == 0)
        return 0;
    video->source.location = NULL;
    vh_text_add(cause, "cannot read '");
    add_public_name(cause, source->location);
    vh_text_printf(cause, "': %s", vh_text_string(&video->cause));
    return status;
}

static int add_moment(Run *run, Task *task, size_t share)
{
    const ReportEntry *entry = &run->entries[task->entry];
    Pictures pictures;
    VhText members = {0};
    int status =
        extract_pictures(&pictures, run->videos, entry, task->worst, run->options, &task->cause);
    if (status == 0)
        status = compress_pictures(&members, &pictures, share, &run->level, &task->cause);
    if (status == 0) {
        vh_text_printf(&task->json, "{\"entry\":%d,\"rank\":%d,\"row\":%" PRId64 ",\"isHdr\":%s",
                       task->entry, task->rank, task->worst->row,
                       pictures.is_hdr ? "true" : "false");
        script_add_string_member(&task->json, "key", entry->key.data);
        script_add_string_member(&task->json, "map", pictures.map);
        vh_text_append(&task->json, members.data, members.length);
        vh_text_add(&task->json, "}");
    }
    for (int layer = 0; layer < N_LAYERS; layer++)
        av_frame_free(&pictures.layers[layer]);
    vh_text_free(&members);
    return status == -ENOMEM || task->json.failed ? vh_out_of_memory(&console) : 0;
}

/* Fails only where the page is not to be written. */
static int run_task(Run *run, Task *task, size_t share)
{
    const MediaSource *sources = run->entries[task->entry].videos;
    if (is_pipe(sources[VH_DISTORTED].location) || is_pipe(sources[VH_REFERENCE].location)) {
        vh_text_add(&task->cause, "a pipe cannot be read again");
        return 0;
    }
    for (int side = 0; side < 2; side++)
        if (open_video(&run->videos[side], &sources[side], &task->cause) < 0)
            return run->options->needs_videos
                       ? vh_fail(&console, -ENOENT, "%s", vh_text_string(&task->cause))
                       : 0;
    return add_moment(run, task, share);
}

static int run_tasks(Run *run, Task *tasks, int count, size_t budget)
{
    int status = 0;
    size_t used = FOR_TEXT;
    qsort(tasks, count, sizeof *tasks, by_position);
    for (int i = 0; i < count && status == 0 && !was_interrupted(); i++) {
        const size_t share = (budget - VH_MIN(used, budget)) / (count - i);
        status = run_task(run, &tasks[i], VH_MAX(share, FOR_TEXT) - FOR_TEXT);
        used += tasks[i].json.length ? tasks[i].json.length : FOR_TEXT;
        if (was_interrupted())
            vh_text_clear(&tasks[i].cause);
    }
    qsort(tasks, count, sizeof *tasks, by_urgency);
    if (status == 0 && was_interrupted() && run->options->needs_videos)
        return vh_fail(&console, -EINTR, "stopped");
    return status;
}

/* If an encode has no pictures at all, the note for its worst moment says it all. */
static void add_notes(VhText *out, const Run *run, const Task *tasks, int count)
{
    const char *separator = "";
    for (const Task *task = tasks; task < tasks + count; task++) {
        bool is_news = !task->rank;
        for (const Task *other = tasks; other < tasks + count; other++)
            is_news |= other->entry == task->entry && other->json.length;
        if (!task->cause.length || !is_news)
            continue;
        char note[FOR_TEXT / 8];
        vh_snprintf(note, sizeof note, "no pictures of frame %" PRId64 ": %s", task->worst->frame,
                    task->cause.data);
        vh_message(&console, VMAFHIP_WARNING, "%s: %s", run->entries[task->entry].label, note);
        vh_text_printf(out, "%s{\"entry\":%d", separator, task->entry);
        script_add_string_member(out, "text", note);
        vh_text_add(out, "}");
        separator = ",";
    }
}

static void add_results(VhText *out, const Run *run, const Task *tasks, int count, int n_left_out)
{
    vh_text_printf(out, "{\"leftOut\":%d,\"palette\":", n_left_out);
    add_palette(out);
    vh_text_add(out, ",\"notes\":[");
    add_notes(out, run, tasks, count);
    vh_text_add(out, "],\"moments\":[");
    for (int i = 0, n_added = 0; i < count; i++) {
        vh_text_add(out, tasks[i].json.length && n_added++ ? ",\n" : "");
        vh_text_add(out, vh_text_string(&tasks[i].json));
    }
    vh_text_add(out, "]}");
}

int report_add_pictures(VhText *out, const ReportEntry *entries, int n_entries,
                        const PictureOptions *options, size_t budget)
{
    Run run = {.entries = entries, .options = options};
    Task *tasks = calloc(n_entries, MOST_PICTURED * sizeof *tasks);
    if (!tasks)
        return vh_out_of_memory(&console);
    int count = 0;
    for (int i = 0; i < n_entries; i++)
        for (int rank = 0; rank < entries[i].n_worst; rank++)
            tasks[count++] = (Task){i, rank, .worst = &entries[i].worst[rank]};
    qsort(tasks, count, sizeof *tasks, by_urgency);
    const int n_taken = VH_MIN(count, (int)(budget / LEAST_FOR_A_MOMENT));
    if (n_taken && isatty(STDERR_FILENO))
        vh_message(&console, VMAFHIP_INFO, "Making pictures of the %d worst moment(s)...", n_taken);
    const int status = run_tasks(&run, tasks, n_taken, budget);
    if (status == 0)
        add_results(out, &run, tasks, n_taken, count - n_taken);
    for (int i = 0; i < n_taken; i++) {
        vh_text_free(&tasks[i].json);
        vh_text_free(&tasks[i].cause);
    }
    media_video_close(&run.videos[VH_DISTORTED]);
    media_video_close(&run.videos[VH_REFERENCE]);
    free(tasks);
    return status;
}
