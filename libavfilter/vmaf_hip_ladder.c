/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "libavutil/mem.h"

#include "filters.h"
#include "vmaf_hip_align.h"
#include "vmaf_hip_ladder.h"

static void begin_run(VmafHipLadder *l)
{
    const char *name = l->ctx->name ? l->ctx->name : l->ctx->filter->name;

    ff_vmaf_hip_run_begin(&l->run, l->params.log_path ? l->params.log_path : name);
    if (!l->run.predecessor.cut_short)
        return;
    av_log(l->ctx, AV_LOG_WARNING,
           "The filter was rebuilt in mid-stream, as when an input changes its size, format or "
           "colour tags. %d frame(s) in flight were lost, and the scores start afresh. For one "
           "run, put -reinit_filter 0 before each -i, and scale,format on an input whose size or "
           "format changes.%s\n",
           l->run.predecessor.lost_frames,
           l->params.rules.by_index ? " With pair=index, the inputs may now be out of step." : "");
    l->verdict = l->run.predecessor.error;
}

static int name_log(VmafHipLadder *l, VmafHipRung *rung)
{
    int number = l->params.number_logs ? rung->index : -1;

    if (!l->params.log_path)
        return 0;
    rung->log_path = ff_vmaf_hip_log_path(l->params.log_path, number, l->run.part);
    if (!rung->log_path)
        return AVERROR(ENOMEM);
    if (l->run.part)
        av_log(l->ctx, AV_LOG_WARNING,
               "%sAn earlier filter has this log_path, and its log is kept. This one writes %s.\n",
               rung->label, rung->log_path);
    return 0;
}

int ff_vmaf_hip_ladder_config(VmafHipLadder *l, AVFilterContext *ctx,
                              const VmafHipLadderParams *params)
{
    int ret;

    l->ctx = ctx;
    l->params = *params;
    l->rungs = av_calloc(ctx->nb_outputs, sizeof(*l->rungs));
    if (!l->rungs)
        return l->failure = AVERROR(ENOMEM);
    l->n_rungs = (int)ctx->nb_outputs;
    begin_run(l);

    ret = ff_vmaf_hip_input_config(&l->reference, ctx->inputs[l->n_rungs]);
    for (int i = 0; i < l->n_rungs && ret >= 0; i++) {
        VmafHipRung *rung = &l->rungs[i];

        rung->ctx = ctx;
        rung->index = i;
        ret = ff_vmaf_hip_rung_config(rung, &l->reference, &params->config, &params->rules);
        /* The inputs have lost different numbers of frames, so pair=index is no remedy. */
        rung->pairing.warned_start = l->run.predecessor.cut_short;
        if (ret >= 0)
            ret = name_log(l, rung);
    }
    return l->failure = ret;
}

static VmafHipInput *input(VmafHipLadder *l, int index)
{
    return index < l->n_rungs ? &l->rungs[index].distorted : &l->reference;
}

/* NULL if the filter is not one of ours, which share their options under either name. */
static VmafHipLadder *ladder_of(const VmafHipLadder *l, const AVFilterContext *other)
{
    const AVClass *class = other->filter->priv_class;

    if (!class || class->option != l->ctx->filter->priv_class->option)
        return NULL;
    return &((VmafHipContextHead *)other->priv)->ladder;
}

/* An error ends the whole graph, so it is left to the last of our filters in it to finish. */
static void hand_verdict_on(VmafHipLadder *l)
{
    const AVFilterGraph *graph = l->ctx->graph;

    for (unsigned i = 0; l->verdict && i < graph->nb_filters; i++) {
        VmafHipLadder *other = ladder_of(l, graph->filters[i]);

        if (other && other->n_finished < other->n_rungs) {
            other->verdict = l->verdict;
            l->verdict = 0;
        }
    }
}

/* The last output stays open after a bad verdict, so that it comes to ask for it. */
static void retire(VmafHipLadder *l, VmafHipRung *rung, int verdict)
{
    AVFilterLink *outlink = l->ctx->outputs[rung->index];

    rung->ended = rung->finished = true;
    if (!l->verdict)
        l->verdict = verdict;
    if (++l->n_finished == l->n_rungs) {
        l->last_output = outlink;
        hand_verdict_on(l);
        if (l->verdict)
            return;
    }
    if (!ff_outlink_get_status(outlink))
        ff_outlink_set_status(outlink, AVERROR_EOF, rung->pairing.end_pts);
}

static bool is_spare(const VmafHipLadder *l, int index)
{
    return index < l->n_rungs ? l->rungs[index].finished : l->n_finished == l->n_rungs;
}

/* ffmpeg would wait for ever on an input that is closed while a frame is still asked of it. */
static void close_spare_inputs(VmafHipLadder *l)
{
    for (int i = 0; i <= l->n_rungs; i++)
        if (is_spare(l, i) && !ff_outlink_frame_wanted(l->ctx->inputs[i]))
            ff_vmaf_hip_input_close(input(l, i));
}

static void *choose_cuda_context(VmafHipLadder *l)
{
    VmafHipBackend backend = l->params.config.backend;
    void *context = l->reference.cuda_context;

    for (int i = 0; i < l->n_rungs && !context; i++)
        context = l->rungs[i].distorted.cuda_context;
    return backend == VMAFHIP_BACKEND_AUTO || backend == VMAFHIP_BACKEND_CUDA ? context : NULL;
}

static int start_rungs(VmafHipLadder *l)
{
    void *cuda_context = choose_cuda_context(l);
    bool has_reference = ff_vmaf_hip_input_queued(&l->reference);
    VmafHip *first = NULL;

    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];
        int ret;

        if (rung->finished)
            continue;
        if (!has_reference || !ff_vmaf_hip_input_queued(&rung->distorted)) {
            av_log(l->ctx, AV_LOG_ERROR, "%sNo frame was scored: the %s input is empty.\n",
                   rung->label, has_reference ? "distorted" : "reference");
            retire(l, rung, AVERROR_INVALIDDATA);
            continue;
        }
        ret = ff_vmaf_hip_rung_start(rung, cuda_context, first);
        if (ret >= 0 && l->params.align)
            ret = ff_vmaf_hip_align(rung, l->params.align);
        if (ret < 0)
            return ret;
        if (!first)
            first = rung->scorer;
    }
    l->started = true;
    return 0;
}

/* Starts once every input has ended or shown its first frames. */
static int start(VmafHipLadder *l)
{
    int window = l->params.align ? ff_vmaf_hip_align_window(l->params.align) : 1;
    bool waiting = false;

    for (int i = 0; i <= l->n_rungs; i++) {
        VmafHipInput *in = input(l, i);
        const AVFrame *first = ff_vmaf_hip_input_peek(in, 0);

        if (is_spare(l, i))
            continue;
        waiting |= ff_vmaf_hip_input_awaits(in, window - 1);
        if (l->params.align && first && ff_vmaf_hip_is_from_fixed_pool(first) && !l->warned_pool) {
            av_log(l->ctx, AV_LOG_WARNING,
                   "align holds %d frames of a decoder that has a fixed number of them. If it "
                   "runs out, put -extra_hw_frames %d before its -i.\n",
                   window, window);
            l->warned_pool = true;
        }
    }
    return waiting ? 0 : start_rungs(l);
}

/* Serving the rung that lags makes all of them use a reference frame before the next one. */
static VmafHipRung *hindmost_rung(VmafHipLadder *l)
{
    VmafHipRung *hindmost = NULL;

    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];

        if (rung->ended)
            continue;
        if (!hindmost || rung->pairing.cursor < hindmost->pairing.cursor ||
            (rung->pairing.cursor == hindmost->pairing.cursor &&
             rung->distorted.first < hindmost->distorted.first))
            hindmost = rung;
    }
    return hindmost;
}

/* Returns how many frames were sent on. */
static int deliver(VmafHipLadder *l)
{
    int count = 0;

    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];
        int ret;

        if (rung->finished)
            continue;
        ret = ff_vmaf_hip_rung_deliver(rung, l->fed);
        if (ret < 0)
            return ret;
        if (!ret && rung->ended && !ff_vmaf_hip_rung_held(rung))
            retire(l, rung, ff_vmaf_hip_rung_finish(rung));
        count += ret;
    }
    return count;
}

/* Pairs and submits until frames have left (positive) or more input is needed (0). */
static int advance(VmafHipLadder *l)
{
    for (;;) {
        VmafHipRung *rung;
        int ret = deliver(l);

        if (ret)
            return ret;
        rung = hindmost_rung(l);
        if (!rung)
            return 0;
        ff_vmaf_hip_input_drop_before(&l->reference, rung->pairing.cursor);
        ret = ff_vmaf_hip_rung_step(rung);
        if (ret <= 0)
            return ret;
    }
}

/* Asking only for what is lacking keeps a fast input from piling up behind a slow one. */
static void request_input(VmafHipLadder *l)
{
    bool wanted = false;

    for (int i = 0; i < l->n_rungs; i++)
        wanted |= ff_outlink_frame_wanted(l->ctx->outputs[i]) != 0;
    for (int i = 0; wanted && i <= l->n_rungs; i++)
        if (input(l, i)->starved)
            ff_inlink_request_frame(input(l, i)->link);
}

static int run(VmafHipLadder *l)
{
    int ret = 0;

    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];

        if (!rung->finished && ff_outlink_get_status(l->ctx->outputs[i]))
            retire(l, rung, l->started ? ff_vmaf_hip_rung_finish(rung) : 0);
    }
    for (int i = 0; i <= l->n_rungs && ret >= 0; i++) {
        ret = ff_vmaf_hip_input_pull(input(l, i));
        l->fed |= ret > 0;
    }
    if (ret >= 0 && !l->started)
        ret = start(l);
    if (ret >= 0 && l->started)
        ret = advance(l);
    close_spare_inputs(l);

    l->fed &= ret > 0;
    if (ret > 0)
        ff_filter_set_ready(l->ctx, 100);
    else if (!ret)
        request_input(l);
    return FFMIN(ret, 0);
}

int ff_vmaf_hip_ladder_activate(VmafHipLadder *l)
{
    if (l->failure)
        return l->failure;

    l->failure = run(l);
    for (int i = 0; l->failure && i < l->n_rungs; i++)
        if (!l->rungs[i].finished)
            ff_vmaf_hip_rung_fail(&l->rungs[i], l->failure);

    /* An error ends the whole graph, so a verdict waits until the frames have been fetched. */
    if (!l->failure && l->last_output &&
        (ff_outlink_frame_wanted(l->last_output) || ff_outlink_get_status(l->last_output)))
        l->failure = l->verdict;
    /* This can come from a lack of threads, but a caller would take it for "send more input". */
    if (l->failure == AVERROR(EAGAIN))
        l->failure = AVERROR_EXTERNAL;
    return l->failure;
}

void ff_vmaf_hip_ladder_uninit(VmafHipLadder *l)
{
    VmafHipEnding ending = {.error = l->verdict};

    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];
        int ret = 0;

        ending.lost_frames += ff_vmaf_hip_rung_held(rung);
        ending.lost_frames += ff_vmaf_hip_input_queued(&rung->distorted);
        if (l->started && !rung->finished && (rung->n_received || !l->failure))
            ret = ff_vmaf_hip_rung_finish(rung);
        ending.has_scores |= rung->n_received > 0;
        if (!ending.error && rung->n_received)
            ending.error = ret;
    }
    ending.cut_short = !l->failure && l->n_finished < l->n_rungs &&
                       (l->started || ending.lost_frames || l->run.predecessor.cut_short);
    ff_vmaf_hip_run_end(&l->run, &ending);

    /* Backwards, as later scorers share with the first. Any input may own their CUDA context. */
    for (int i = l->n_rungs - 1; i >= 0; i--)
        vmafhip_destroy(&l->rungs[i].scorer);
    for (int i = 0; i < l->n_rungs; i++)
        ff_vmaf_hip_rung_uninit(&l->rungs[i]);
    av_freep(&l->rungs);
    ff_vmaf_hip_input_uninit(&l->reference);
}
