/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/pass.h"

#include "tools/common/argv.h"
#include "tools/common/parallel.h"
#include "tools/common/secrets.h"
#include "tools/common/signals.h"
#include "tools/media/graph.h"
#include "tools/score/cost.h"
#include "tools/score/raw.h"
#include "tools/score/results.h"

typedef struct Input {
    Video *video;
    MediaDecoder decoder;
    int failure;
} Input;

typedef struct Pass {
    MediaGraph graph; /* first, as the session's callback gets it */
    Scoring *scoring;
    const Ladder *asked;
    Input *inputs; /* of that ladder */
    GpuClaim claim;
    MachineGpu *gpu;
    bool uses_hardware;

    Ladder ladder; /* the rungs that could be opened, which the graph scores */
    Input *opened[MOST_RUNGS + 1];
    MediaGraphInput graph_inputs[MOST_RUNGS + 1];
    PassProgress progress;
} Pass;

static MediaDecoding decoding_of(const Ladder *ladder)
{
    return ladder->has_pipe   ? MEDIA_AS_FLAGS_SAY
           : ladder->is_retry ? MEDIA_IN_SOFTWARE
                              : MEDIA_STRICT;
}

static void open_input(void *context, int index, void *local)
{
    (void)local;
    Pass *p = context;
    Input *in = &p->inputs[index];
    in->video = ladder_input(p->asked, index);
    const MediaSource source = {in->video->location.data, &in->video->flags, in->video->filter};
    const MediaDecoding decoding = decoding_of(p->asked);
    in->failure =
        decoding == MEDIA_STRICT
            ? media_decoder_join(&in->decoder, &source, &machine_devices, p->scoring->machine.pool)
            : media_decoder_open(&in->decoder, &source, decoding, &machine_devices);
    if (in->video->is_pipe)
        in->video->info = in->decoder.input.info;
}

/* Secrets go before the quoting, which would disguise them. */
static void show_command(const ScoreOptions *options, const Ladder *ladder)
{
    VhText argv = {0}, public = {0}, line = {0};
    add_ladder_command(&argv, options, ladder, NULL);
    for (const char *arg = NULL; (arg = vh_text_next_item(&argv, arg));) {
        add_public_text(&public, arg);
        vh_text_end_item(&public);
    }
    add_as_command(&line, &public);
    av_log(NULL, AV_LOG_INFO, "%s\n", vh_text_string(&line));
    vh_text_free(&argv);
    vh_text_free(&public);
    vh_text_free(&line);
}

static bool is_joining(const Pass *p, const Input *in)
{
    return !in->failure && decoding_of(p->asked) == MEDIA_STRICT;
}

static void share_cores(Pass *p)
{
    const Input *end = p->inputs + p->asked->n_rungs + 1;
    for (const Input *in = p->inputs; in < end; in++)
        if (is_joining(p, in) && media_decoder_needs_cores(&in->decoder))
            return;
    for (Input *in = p->inputs; in < end; in++)
        media_decoder_offer_cores(&in->decoder);
}

static void await_input(void *context, int index, void *local)
{
    (void)local;
    Pass *p = context;
    Input *in = &p->inputs[index];
    if (is_joining(p, in))
        in->failure = media_decoder_await(&in->decoder, p->gpu ? p->gpu->in_pool : MEDIA_NO_GPU);
}

/* Side by side, since one program may be writing to two of them. False if nothing can be scored. */
static bool open_inputs(Pass *p)
{
    const int n = p->asked->n_rungs;
    parallel_for(n + 1, n + 1, open_input, p);
    share_cores(p);
    bool needs_gpu = false;
    for (int i = 0; i <= n; i++)
        needs_gpu |= is_joining(p, &p->inputs[i]) && media_decoder_needs_gpu(&p->inputs[i].decoder);
    if (!needs_gpu)
        parallel_for(n + 1, n + 1, await_input, p);
    p->claim = (GpuClaim){device_memory_for(p->scoring->options, p->asked), is_still(p->asked)};
    p->gpu = machine_take_gpu(&p->scoring->machine, p->claim);
    if (needs_gpu)
        parallel_for(n + 1, n + 1, await_input, p);
    p->ladder = *p->asked;
    p->ladder.gpu = p->gpu->gpu;
    if (p->scoring->options->verbose)
        show_command(p->scoring->options, &p->ladder);
    p->ladder.n_rungs = 0;
    p->uses_hardware = p->gpu->cuda_context && !p->asked->is_retry;
    for (int i = 0; i <= n; i++) {
        p->uses_hardware |= p->inputs[i].decoder.uses_hardware;
        if (p->inputs[i].failure)
            continue;
        p->opened[p->ladder.n_rungs] = &p->inputs[i];
        p->graph_inputs[p->ladder.n_rungs].decoder = &p->inputs[i].decoder;
        if (i < n)
            p->ladder.rungs[p->ladder.n_rungs++] = p->asked->rungs[i];
    }
    return p->ladder.n_rungs && !p->inputs[n].failure;
}

static void configure(void *opaque, int rung, VmafHipConfig *config, const char **log_path)
{
    const Pass *p = opaque;
    const Row *row = p->ladder.rungs[rung];
    /* Each frame in flight has buffers to allocate, and short passes overlap one another instead.
     */
    if (!config->frames_in_flight && p->gpu->is_real && p->scoring->has_many_passes &&
        is_short(&p->ladder))
        config->frames_in_flight = is_still(&p->ladder) ? 1 : 2;
    config->names_flags = true;
    config->match = row->known_match.length ? row->known_match.data : config->match;
    *log_path = row->log_path.data;
}

static VmafHip *scorer_of(const Pass *p, int rung)
{
    return avfilter_vmaf_hip_scorer(p->graph.session, rung);
}

/* Notes which input has failed, if any. A ladder goes on without one of its rungs. */
static bool survives_failure(Pass *p)
{
    for (int i = 0; i <= p->ladder.n_rungs; i++) {
        Input *in = p->opened[i];
        if (in->failure || !p->graph_inputs[i].failure)
            continue;
        in->failure = p->graph_inputs[i].failure;
        const char *cause = vh_text_string(&in->decoder.input.cause);
        vh_text_clear(&p->graph.cause);
        vh_text_printf(&p->graph.cause, "cannot read '%s': %s", in->video->name, cause);
        if (i == p->ladder.n_rungs || p->ladder.n_rungs == 1)
            return false;
        vmafhip_warn(scorer_of(p, i), "corrupt", vh_text_string(&p->graph.cause));
        return true;
    }
    return false;
}

/* Returns whether it reached the end. */
static bool run_graph(Pass *p)
{
    const ScoreOptions *o = p->scoring->options;
    VhText description = {0}, key = {0};
    AVFrame *frame = av_frame_alloc();
    add_ladder_graph(&description, o, &p->ladder, NULL);
    vh_text_printf(&key, "lavfi.vmaf_hip.%s", o->keys.keys[o->first_key]);
    p->graph = (MediaGraph){
        description.data,       p->graph_inputs,
        p->ladder.n_rungs + 1,  p->ladder.n_rungs,
        .configure = configure, .cuda_context = p->ladder.is_retry ? NULL : p->gpu->cuda_context};
    int output = frame && !description.failed && !key.failed ? 0 : AVERROR(ENOMEM);
    while (frame &&
           (output >= 0 || (output != AVERROR_EOF && !was_interrupted() && survives_failure(p)))) {
        output = media_graph_read(&p->graph, frame);
        const AVDictionaryEntry *score = av_dict_get(frame->metadata, key.data, NULL, 0);
        if (output == 0)
            progress_add_frame(&p->progress, media_seconds(frame),
                               score ? vh_strtod(score->value, NULL) : NAN);
    }
    if (output != AVERROR_EOF)
        media_graph_fail(&p->graph,
                         was_interrupted() ? "the run was stopped" : p->graph.cause.data);
    media_graph_finish(&p->graph);
    av_frame_free(&frame);
    vh_text_free(&description);
    vh_text_free(&key);
    return output == AVERROR_EOF;
}

static bool software_may_help(const Pass *p, const Input *in)
{
    return decoding_of(p->asked) == MEDIA_STRICT && in->decoder.uses_hardware &&
           in->failure != AVERROR(ETIMEDOUT);
}

static RowState state_of(const Pass *p, const Input *failed, const VhLog *log, bool reached_end)
{
    const bool is_last =
        p->ladder.has_pipe || (p->ladder.n_rungs == 1 && (p->ladder.is_retry || !p->uses_hardware));
    if (reached_end && !failed && log->table.n_rows && (is_last || !log_has_warning(log, "ladder")))
        return ROW_SCORED;
    if (was_interrupted())
        return log->table.n_rows ? ROW_PARTIAL : ROW_WAITING;
    return (failed ? software_may_help(p, failed) : !is_last) ? ROW_WAITING : ROW_FAILED;
}

static void explain_failure(const Pass *p, Row *row, const Input *failed)
{
    vh_text_clear(&row->errors);
    if (failed) {
        row_fail_to_read(row, failed->video, vh_text_string(&failed->decoder.input.cause));
        return;
    }
    const char *cause =
        p->graph.cause.length ? p->graph.cause.data : avfilter_vmaf_hip_cause(p->graph.session);
    if (p->ladder.n_rungs > 1)
        vh_text_add(&row->errors, "a pass with a pipe cannot be repeated, and this one failed: ");
    add_public_text(&row->errors, *cause ? cause : "no frame was scored");
    vh_text_end_item(&row->errors);
}

/*
 * A bare bitstream plays at its source's rate, and not at the one that FFmpeg has made up for it.
 * An encoder that was not told a raw source's rate makes one up too, which would skew BD-rates.
 */
static double rate_correction(const Row *row, const VhMatch *match)
{
    const VmafHipSource *ours = &match->tracks[VH_DISTORTED].source,
                        *theirs = &match->tracks[VH_REFERENCE].source;
    const bool is_invented =
        match->findings.by_index
            ? ours->rate_is_invented || is_raw(row->reference)
            : ours->rate_is_invented && match->pairing == VMAFHIP_PAIR_BY_INDEX;
    return is_invented && ours->frame_rate > 0 && theirs->frame_rate > 0
               ? theirs->frame_rate / ours->frame_rate
               : 1;
}

/* `scorer` is NULL if the graph did not get that far. */
static void settle(const Pass *p, int index, VmafHip *scorer, bool reached_end)
{
    const ScoreOptions *o = p->scoring->options;
    const Input *in = &p->inputs[index], *reference = &p->inputs[p->asked->n_rungs];
    const Input *failed = in->failure ? in : reference->failure ? reference : NULL;
    const VhLog *log = scorer ? vh_scorer_log(scorer) : &(VhLog){0};
    Row *row = p->asked->rungs[index];
    row->state = state_of(p, failed, log, reached_end);
    if (row->state == ROW_WAITING && failed && !was_interrupted())
        av_log(NULL, AV_LOG_INFO, "%s is left to software decoding: %s\n", failed->video->name,
               vh_text_string(&failed->decoder.input.cause));
    if (row->state == ROW_WAITING)
        return;
    if (take_results(o, row, log) < 0)
        row->state = ROW_FAILED;
    else if (row->state == ROW_FAILED)
        explain_failure(p, row, failed);
    /* This only repeats its verdict. The row's errors say why a log was lost. */
    const int verdict = row->state == ROW_SCORED ? vmafhip_finish(scorer) : 0;
    row->lost_log = verdict < 0 && verdict != -ERANGE;
    row->has_log = o->logs && row->n_frames && !row->lost_log;
    if (in->failure)
        return;
    const MediaSize size = media_input_size(&in->decoder.input);
    row->bytes = size.bytes;
    row->kbps = size.kbps * (scorer ? rate_correction(row, vh_scorer_match(scorer)) : 1);
}

static void settle_rows(Pass *p, bool reached_end)
{
    for (int i = 0, rung = 0; i < p->asked->n_rungs; i++) {
        const bool is_in_graph = rung < p->ladder.n_rungs && p->opened[rung] == &p->inputs[i];
        settle(p, i, is_in_graph ? scorer_of(p, rung++) : NULL, reached_end);
        if (p->asked->rungs[i]->state == ROW_WAITING)
            p->progress.seconds -= seconds_to_score(p->asked->rungs[i]);
    }
}

bool run_pass(Scoring *scoring, const Ladder *ladder)
{
    Pass p = {.scoring = scoring,
              .asked = ladder,
              .inputs = calloc(ladder->n_rungs + 1, sizeof *p.inputs),
              .progress = {&scoring->progress, .n_rungs = ladder->n_rungs}};
    for (int i = 0; i < ladder->n_rungs; i++) {
        p.progress.seconds += seconds_to_score(ladder->rungs[i]);
        if (!p.inputs)
            row_fail_to_read(ladder->rungs[i], ladder_input(ladder, i), "out of host memory");
    }
    if (!p.inputs)
        return false;
    const bool reached_end = open_inputs(&p) && run_graph(&p);
    for (int i = 0; i <= ladder->n_rungs; i++)
        media_decoder_stop(&p.inputs[i].decoder);
    settle_rows(&p, reached_end);
    progress_end_pass(&p.progress);
    media_graph_close(&p.graph);
    for (int i = 0; i <= ladder->n_rungs; i++)
        media_decoder_close(&p.inputs[i].decoder);
    machine_leave_gpu(&scoring->machine, p.gpu, p.claim);
    free(p.inputs);
    return p.uses_hardware;
}
