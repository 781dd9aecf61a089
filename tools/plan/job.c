/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plan/job.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "tools/common/argv.h"
#include "tools/common/quote.h"

typedef struct Job {
    const PlanOptions *options;
    const Timeline *inputs; /* NULL if the chunk is the whole title */
    const Chunk *chunk;
    int64_t index;
    uint64_t title_id;
    double title_end;
    const VhText *match;
} Job;

static double seek_time(const Job *job, int input)
{
    const Timeline *t = &job->inputs[input];
    int64_t frame = job->chunk->reads[input].first;
    for (int64_t i = 0; i < job->options->preroll && frame > 0; i++) {
        const int64_t key = timeline_key_before(t, frame);
        frame = key ? key - 1 : 0;
    }
    return timeline_seek_time(t, frame);
}

static void add_flags(VhText *command, const VhText *argv)
{
    vh_text_add(command, argv->length ? " " : "");
    add_as_command(command, argv);
}

static void add_input(VhText *command, const Job *job, int input)
{
    const PlanOptions *o = job->options;
    add_flags(command, &o->input_flags);
    add_flags(command, &o->literal_flags[input]);
    if (o->n_gpus && o->decodes_with_cuda)
        vh_text_add(command, " -hwaccel_device $gpu");
    if (job->inputs && seek_time(job, input) > 0)
        vh_text_printf(command, " -noaccurate_seek -ss %.6f", seek_time(job, input));
    vh_text_add(command, " -i ");
    quote_for_shell(command, vh_text_string(&o->paths[input]));
}

/*
 * trim cuts by timestamp, but frame numbers come from counting packets. So each chunk proves its
 * share: that decoding began by its keyframe, that its first frame is there, and that the next
 * chunk's first frame lies as far on as was counted. Otherwise select lets no more frames through,
 * which leaves a gap that the merge refuses.
 */
static void add_cut(VhText *graph, const Job *job, int input)
{
    const Timeline *t = &job->inputs[input];
    const int64_t first = job->chunk->reads[input].first;
    const int64_t end = job->chunk->reads[input].end;
    const int64_t next = job->chunk->end_frame ? job->chunk[1].reads[input].first : first;
    if (seek_time(job, input) > 0)
        vh_text_printf(graph, "select=lte(start_pts\\,%" PRId64 "),",
                       t->frames[timeline_key_before(t, first)].pts);
    if (first > 0)
        vh_text_printf(graph, "trim=start_pts=%" PRId64 ",", t->frames[first].pts);
    if (end < t->n_frames)
        vh_text_printf(graph, "trim=end_pts=%" PRId64 ",", t->frames[end].pts);
    vh_text_printf(graph, "select=eq(start_pts\\,%" PRId64 ")", t->frames[first].pts);
    if (next > first)
        vh_text_printf(graph, "*eq(n\\,selected_n)*eq(eq(n\\,%" PRId64 ")\\,eq(pts\\,%" PRId64 "))",
                       next - first, t->frames[next].pts);
}

static void add_option(VhText *graph, const char *name, const VhText *value)
{
    if (!value->length)
        return;
    vh_text_printf(graph, ":%s=", name);
    quote_for_filter(graph, value->data);
}

static void add_graph(VhText *graph, const Job *job)
{
    const PlanOptions *o = job->options;
    const Chunk *chunk = job->chunk;
    for (int input = 0; input < N_INPUTS; input++) {
        vh_text_printf(graph, "[%d:%s]", input, media_stream_of(&o->infos[input]));
        if (job->inputs)
            add_cut(graph, job, input);
        else
            vh_text_add(graph, "null");
        if (o->filters[input])
            vh_text_printf(graph, ",%s", o->filters[input]);
        vh_text_add(graph, input == DISTORTED ? "[d];" : "[r];");
    }
    vh_text_add(graph, "[d][r]vmaf_hip=log_fmt=chunk:log_path=");
    quote_for_filter(graph, vh_text_string(&o->folder));
    vh_text_printf(graph, "/" CHUNK_PREFIX "%04" PRId64 ".json", job->index + 1);
    if (chunk->start_frame)
        vh_text_printf(graph,
                       ":first_frame=%" PRId64 ":start_frame=%" PRId64 ":first_reference=%" PRId64,
                       chunk->first_frame, chunk->start_frame, chunk->reads[REFERENCE].first);
    if (chunk->end_frame)
        vh_text_printf(graph, ":end_frame=%" PRId64, chunk->end_frame);
    else if (job->title_end > 0)
        vh_text_printf(graph, ":title_end=%.6f", job->title_end);
    vh_text_printf(graph, ":title_id=%016" PRIx64, job->title_id);
    vh_text_add(graph, vh_text_string(&o->settings));
    add_option(graph, "match", job->match);
    add_option(graph, "allow", &o->allowed);
}

/*
 * GNU parallel numbers its job slots across machines, so a slot cannot name a GPU. A job takes the
 * first one whose lock is free. If none is, the last word of the list spreads the surplus.
 */
static void add_gpu_choice(VhText *command, const Job *job)
{
    vh_text_add(command, "for gpu in");
    for (int64_t gpu = 0; gpu < job->options->n_gpus; gpu++)
        vh_text_printf(command, " %" PRId64, gpu);
    vh_text_printf(command,
                   " %" PRId64 "; do exec 9>>\"${TMPDIR:-/tmp}/vmaf-hip-$(id -u)-gpu$gpu.lock\"; "
                   "flock -n 9 && break; done; ",
                   job->index % job->options->n_gpus);
}

static void add_command(VhText *command, const Job *job)
{
    const PlanOptions *o = job->options;
    VhText graph = {0};
    add_graph(&graph, job);
    if (o->n_gpus)
        add_gpu_choice(command, job);
    quote_for_shell(command, vh_text_string(&o->ffmpeg));
    vh_text_add(command, " -nostdin -v warning");
    /* Together, these keep a single run's timestamps through a seek. */
    if (job->inputs)
        vh_text_add(command, " -copyts -start_at_zero");
    for (int input = 0; input < N_INPUTS; input++)
        add_input(command, job, input);
    vh_text_add(command, " -lavfi ");
    quote_for_shell(command, vh_text_string(&graph));
    if (o->n_gpus)
        vh_text_add(command, ":device=$gpu");
    vh_text_add(command, " -an -sn -f null -");
    command->failed |= graph.failed;
    vh_text_free(&graph);
}

/* A newline can only be inside single quotes. $(...) drops one at its end, hence the dot. */
static void add_as_one_line(VhText *line, const char *command)
{
    if (strchr(command, '\n'))
        vh_text_add(line, "nl=$(printf '\\n.'); nl=${nl%.}; ");
    for (const char *c = command; *c; c++) {
        if (*c == '\n')
            vh_text_add(line, "'\"$nl\"'");
        else
            vh_text_append(line, c, 1);
    }
}

/* All that decides which pictures meet. The chunks record the metrics themselves. */
static uint64_t identify_title(const PlanOptions *options, const Timeline *inputs)
{
    uint64_t id = vh_hash_byte(VH_HASH_START, options->rules.by_index);
    for (int i = 0; i < N_INPUTS; i++)
        id = vh_hash_string(id ^ inputs[i].hash, options->filters[i] ? options->filters[i] : "");
    return id;
}

void add_job(VhText *line, const PlanOptions *options, const Timeline inputs[N_INPUTS],
             const Split *split, int64_t index)
{
    const Job job = {options,
                     split->n_chunks > 1 ? inputs : NULL,
                     &split->chunks[index],
                     index,
                     identify_title(options, inputs),
                     split->title_end,
                     &split->matches[split->chunks[index].first_frame > 0]};
    VhText command = {0};
    add_command(&command, &job);
    add_as_one_line(line, vh_text_string(&command));
    line->failed |= command.failed;
    vh_text_free(&command);
}
