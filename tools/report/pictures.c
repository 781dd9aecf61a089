/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/pictures.h"

#include <inttypes.h>
#include <unistd.h>

#include "compute/processor.h"
#include "tools/common/console.h"
#include "tools/common/parallel.h"
#include "tools/common/paths.h"
#include "tools/common/secrets.h"
#include "tools/common/signals.h"
#include "tools/report/compress.h"
#include "tools/report/script_json.h"

/* In bytes. The first holds the smallest pictures of pure noise, the second a note. */
enum { LEAST_FOR_A_MOMENT = 450000, FOR_TEXT = 8000 };
/* Enough for the largest map of a 2160p frame. */
#define WORKER_MEMORY 4e9

/* The pictures of one moment. */
typedef struct Task {
    int entry, rank;
    const WorstFrame *worst;
    VhText json, cause; /* one of them, once it has run */
    VhText better_json; /* for any room that the others leave; or empty */
} Task;

typedef struct Run {
    const ReportEntry *entries;
    const PictureOptions *options;
    Task *tasks;
    int n_tasks, n_workers;
    size_t share; /* of the budget, for each */
    Timelines timelines;
    atomic_int status;
} Run;

/* One thread, which takes some neighbouring tasks. */
typedef struct Worker {
    Run *run;
    MediaVideo videos[2]; /* by side; the location is NULL if it is not open */
} Worker;

/* Each encode's worst moment comes before any second one. */
static int by_urgency(const void *a, const void *b)
{
    const Task *p = a, *q = b;
    return p->rank - q->rank ?: FFDIFFSIGN(p->worst->quality, q->worst->quality) ?: p->entry - q->entry;
}

/* So that a video in which no seek is safe is decoded once by a worker. */
static int by_position(const void *a, const void *b)
{
    const Task *p = a, *q = b;
    return p->entry - q->entry ?: FFDIFFSIGN(p->worst->row, q->worst->row);
}

static int open_video(Run *run, MediaVideo *video, const MediaSource *source, VhText *cause)
{
    if (video->source.location && video->source.flags == source->flags &&
        !strcmp(video->source.location, source->location))
        return 0;
    media_video_close(video);
    const int status = media_video_open(video, source, &run->timelines);
    if (status == 0)
        return 0;
    video->source.location = NULL;
    vh_text_add(cause, "cannot read '");
    add_public_name(cause, source->location);
    vh_text_printf(cause, "': %s", vh_text_string(&video->cause));
    return status;
}

static void describe_moment(VhText *json, const Run *run, const Task *task,
                            const Pictures *pictures, const VhText *members)
{
    vh_text_printf(json, "{\"entry\":%d,\"rank\":%d,\"row\":%" PRId64 ",\"isHdr\":%s", task->entry,
                   task->rank, task->worst->row, pictures->is_hdr ? "true" : "false");
    script_add_string_member(json, "key", run->entries[task->entry].key.data);
    script_add_string_member(json, "map", pictures->map);
    vh_text_append(json, members->data, members->length);
    vh_text_add(json, "}");
}

static int add_moment(Worker *worker, Task *task)
{
    const Run *run = worker->run;
    Pictures pictures;
    VhText members = {0}, better = {0};
    int status = extract_pictures(&pictures, worker->videos, &run->entries[task->entry],
                                  task->worst, run->options, &task->cause);
    if (status == 0)
        status = compress_pictures(&members, &better, &pictures, run->share, &task->cause);
    if (status == 0)
        describe_moment(&task->json, run, task, &pictures, &members);
    if (status == 0 && better.length)
        describe_moment(&task->better_json, run, task, &pictures, &better);
    for (int layer = 0; layer < N_LAYERS; layer++)
        av_frame_free(&pictures.layers[layer]);
    vh_text_free(&members);
    vh_text_free(&better);
    return status == -ENOMEM || task->json.failed ? vh_out_of_memory(&console) : 0;
}

/* Fails only where the page is not to be written. */
static int run_task(Worker *worker, Task *task)
{
    Run *run = worker->run;
    const MediaSource *sources = run->entries[task->entry].videos;
    if (is_pipe(sources[VH_DISTORTED].location) || is_pipe(sources[VH_REFERENCE].location)) {
        vh_text_add(&task->cause, "a pipe cannot be read again");
        return 0;
    }
    for (int side = 0; side < 2; side++)
        if (open_video(run, &worker->videos[side], &sources[side], &task->cause) < 0)
            return run->options->needs_videos ? -ENOENT : 0;
    return add_moment(worker, task);
}

/* All workers are likely to wait for this, as encodes share their reference. */
static void list_reference(Run *run)
{
    for (const Task *task = run->tasks;
         task < run->tasks + run->n_tasks && task->entry == run->tasks->entry; task++)
        if (task->worst->frame > MEDIA_NEAR_FRAMES)
            (void)timelines_find(&run->timelines, &run->entries[task->entry].videos[VH_REFERENCE]);
}

static void work(void *context, int index, void *local)
{
    (void)local;
    Run *run = context;
    if (index == run->n_workers) {
        list_reference(run);
        return;
    }
    Worker worker = {.run = run};
    const int end = (index + 1) * run->n_tasks / run->n_workers;
    for (int i = index * run->n_tasks / run->n_workers;
         i < end && !run->status && !was_interrupted(); i++) {
        Task *task = &run->tasks[i];
        const int status = run_task(&worker, task);
        if (status < 0 && !atomic_exchange(&run->status, status) && status == -ENOENT)
            vh_message(&console, VMAFHIP_ERROR, "%s", vh_text_string(&task->cause));
        if (was_interrupted())
            vh_text_clear(&task->cause);
    }
    media_video_close(&worker.videos[VH_DISTORTED]);
    media_video_close(&worker.videos[VH_REFERENCE]);
}

/* The most urgent moments get it. */
static void spend_rest(const Run *run, size_t budget)
{
    size_t used = FOR_TEXT;
    for (const Task *task = run->tasks; task < run->tasks + run->n_tasks; task++)
        used += task->json.length ?: FOR_TEXT;
    for (Task *task = run->tasks; task < run->tasks + run->n_tasks; task++) {
        const VhText better = task->better_json;
        if (better.length && !better.failed && used - task->json.length + better.length <= budget) {
            used += better.length - task->json.length;
            task->better_json = task->json;
            task->json = better;
        }
        vh_text_free(&task->better_json);
    }
}

static int run_tasks(Run *run, size_t budget)
{
    const int n_fitting = (int)fmin(vh_usable_memory() / WORKER_MEMORY + 1, run->n_tasks);
    run->n_workers = VH_MIN(vh_usable_cores(), n_fitting);
    run->share = (budget - FOR_TEXT) / VH_MAX(run->n_tasks, 1) - FOR_TEXT;
    qsort(run->tasks, run->n_tasks, sizeof *run->tasks, by_position);
    if (run->n_workers)
        parallel_for(run->n_workers + 1, run->n_workers + 1, work, run);
    qsort(run->tasks, run->n_tasks, sizeof *run->tasks, by_urgency);
    spend_rest(run, budget);
    if (!run->status && was_interrupted() && run->options->needs_videos)
        return vh_fail(&console, -EINTR, "stopped");
    return run->status;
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
    Run run = {entries, options, tasks, n_taken, .timelines = {.lock = VH_LOCK_INIT}};
    const int status = run_tasks(&run, budget);
    if (status == 0)
        add_results(out, &run, tasks, n_taken, count - n_taken);
    for (int i = 0; i < n_taken; i++) {
        vh_text_free(&tasks[i].json);
        vh_text_free(&tasks[i].cause);
    }
    timelines_free(&run.timelines);
    free(tasks);
    return status;
}
