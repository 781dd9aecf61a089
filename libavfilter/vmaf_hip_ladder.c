/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "filters.h"
#include "vmaf_hip_align.h"
#include "vmaf_hip_ladder.h"
#include "vmaf_hip_log_name.h"
#include "vmaf_hip_map.h"
#include "vmaf_hip_shapes.h"
#include "vmaf_hip_upstream.h"

void ff_vmaf_hip_ladder_warn(VmafHipLadder *l, const char *code, const char *format, ...)
{
    char text[VMAF_HIP_CAUSE_SIZE];
    va_list values;

    va_start(values, format);
    (void)vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    ff_vmaf_hip_say(&l->voice, VMAFHIP_WARNING, "%s", text);
    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipVoice *voice = &l->rungs[i].voice;

        voice->muted = true;
        vmafhip_warn(voice->scorer, code, text);
        voice->muted = false;
    }
}

static int name_log(VmafHipLadder *l, VmafHipRung *rung)
{
    int number = l->params.number_logs ? rung->index : -1;
    bool renamed;

    if (!l->params.log_path)
        return 0;
    rung->log_path = ff_vmaf_hip_claim_log(l->run, l->params.log_path, number, &renamed);
    if (!rung->log_path)
        return AVERROR(ENOMEM);
    if (renamed)
        ff_vmaf_hip_warn(&rung->voice, "advice",
                         "An earlier filter has this log_path, and its log is kept. This one "
                         "writes %s.",
                         rung->log_path);
    return 0;
}

static int config_rung(VmafHipLadder *l, int index)
{
    VmafHipRung *rung = &l->rungs[index];
    int ret;

    rung->ctx = l->ctx;
    rung->index = index;
    rung->voice = l->voice;
    rung->distorted.target = l->params.negotiation->targets[index];
    ret = ff_vmaf_hip_rung_config(rung, &l->reference, &l->params.config, &l->params.rules);
    if (ret < 0)
        return ret;
    /* The inputs have lost different numbers of frames, so pair=index is no remedy. */
    rung->pairing.warned_start = l->run->rebuilt;
    if (l->params.negotiation->differs_alone[index])
        ff_vmaf_hip_warn(&rung->voice, "ladder",
                         "The reference is converted to suit the first distorted input (%s, %s), "
                         "and would be converted otherwise for this one, whose scores may so be "
                         "wrong. Score it in a run of its own.",
                         av_get_pix_fmt_name(l->reference.sw_format),
                         av_color_space_name(l->reference.colorspace));
    return name_log(l, rung);
}

int ff_vmaf_hip_ladder_config(VmafHipLadder *l, AVFilterContext *ctx,
                              const VmafHipLadderParams *params)
{
    int ret;

    l->ctx = ctx;
    l->params = *params;
    l->run = ff_vmaf_hip_run_begin(ctx);
    l->rungs = av_calloc(ctx->nb_inputs - 1, sizeof(*l->rungs));
    if (!l->run || !l->rungs)
        return l->failure = AVERROR(ENOMEM);
    l->n_rungs = (int)ctx->nb_inputs - 1;
    l->voice = (VmafHipVoice){.log_ctx = ctx, .cause = l->run->cause};

    l->reference.target = params->negotiation->targets[l->n_rungs];
    ret = ff_vmaf_hip_input_config(&l->reference, ctx->inputs[l->n_rungs], &l->voice);
    for (int i = 0; i < l->n_rungs && ret >= 0; i++)
        ret = config_rung(l, i);
    if (ret >= 0 && params->align)
        ret = ff_vmaf_hip_align_check_memory(l->rungs, l->n_rungs, params->align);
    if (ret >= 0 && l->run->rebuilt)
        ff_vmaf_hip_ladder_warn(
            l, "rebuilt",
            "The filter was rebuilt in mid-stream, as when an input changes its size, format or "
            "colour tags. %d frame(s) in flight were lost, and the scores start afresh. For one "
            "run, put -reinit_filter 0 before each -i, and scale,format on an input whose size or "
            "format changes.%s",
            l->run->lost_frames,
            params->rules.by_index ? " With pair=index, the inputs may now be out of step." : "");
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

/* The last rung's outputs stay open after a bad verdict, so that they come to ask for it. */
static void retire(VmafHipLadder *l, VmafHipRung *rung, int verdict)
{
    rung->ended = rung->finished = true;
    if (!l->verdict)
        l->verdict = verdict;
    if (++l->n_finished == l->n_rungs) {
        l->last_rung = rung;
        hand_verdict_on(l);
        if (l->verdict)
            return;
    }
    ff_vmaf_hip_rung_end_outputs(rung);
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
    return backend == VMAFHIP_BACKEND_HIP || backend == VMAFHIP_BACKEND_CPU ? NULL : context;
}

/* Swapped inputs give a score that looks right and is not. */
static void name_reference(VmafHipLadder *l)
{
    const char *stream = ff_vmaf_hip_stream_name(l->reference.link);

    ff_vmaf_hip_say(&l->voice, VMAFHIP_INFO, "The reference is the %s input%s%s: %dx%d %s.",
                    l->n_rungs > 1 ? "last" : "second", stream ? ", stream " : "",
                    stream ? stream : "", l->reference.format.width, l->reference.format.height,
                    av_get_pix_fmt_name(l->reference.device ? l->reference.sw_format
                                                            : l->reference.link->format));
}

/* A map's size is set before any frame has come, and so before its crop fields are known. */
static int fit_maps(VmafHipLadder *l)
{
    const VmafHipFormat *format = &l->reference.format;
    const AVFilterLink *map = l->rungs[0].map_output;

    for (int i = 0; map && i < l->n_rungs; i++)
        ff_vmaf_hip_map_set_shape(l->rungs[i].map_output, l->reference.link->sample_aspect_ratio,
                                  format->width, format->height);
    if (!map || l->params.config.width || (map->w == format->width && map->h == format->height))
        return 0;
    return ff_vmaf_hip_fail(
        &l->voice, AVERROR(EINVAL),
        "The reference's frames are marked as cropped, which the map learns too "
        "late. Add size=%dx%d: that changes no score.",
        format->width, format->height);
}

static int start_rungs(VmafHipLadder *l)
{
    void *cuda_context = choose_cuda_context(l);
    bool has_reference = ff_vmaf_hip_input_queued(&l->reference);
    bool scales = *l->params.config.scale && strcmp(l->params.config.scale, "off") != 0;
    VmafHip *first = NULL;

    name_reference(l);
    if (has_reference && ff_vmaf_hip_check_shapes(l->rungs, l->n_rungs, scales) < 0)
        return AVERROR(EINVAL);
    if (has_reference && ff_vmaf_hip_check_rgb_sizes(l->rungs, l->n_rungs, &l->params.config) < 0)
        return AVERROR(EINVAL);
    if (fit_maps(l) < 0)
        return AVERROR(EINVAL);
    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];
        int ret;

        if (rung->finished)
            continue;
        if (!has_reference || !ff_vmaf_hip_input_queued(&rung->distorted)) {
            ff_vmaf_hip_say(&rung->voice, VMAFHIP_ERROR,
                            "No frame was scored: the %s input is empty.",
                            has_reference ? "distorted" : "reference");
            retire(l, rung, AVERROR_INVALIDDATA);
            continue;
        }
        ret = ff_vmaf_hip_rung_start(rung, &l->params.colour, cuda_context, first);
        if (ret == AVERROR(EDOM))
            ff_vmaf_hip_suggest_layouts(l->rungs, l->n_rungs, rung);
        if (ret >= 0 && l->params.align)
            ret = ff_vmaf_hip_align(rung, l->params.align);
        if (ret < 0)
            return ret;
        if (!first)
            first = rung->voice.scorer;
    }
    ff_vmaf_hip_run_settle(l->run, NULL);
    if (!l->verdict)
        l->verdict = l->run->verdict;
    l->started = true;
    return 0;
}

/* Starts once every input has ended or shown its first frames. */
static int start(VmafHipLadder *l)
{
    int window = l->params.align ? ff_vmaf_hip_align_window(l->params.align) : 1;
    int searched = l->params.rules.by_content ? 2 * VMAFHIP_LONGEST_LOSS + 8 : window;
    int held = FFMAX(searched, l->params.first_wait);
    bool waiting = false;

    for (int i = 0; i <= l->n_rungs; i++) {
        VmafHipInput *in = input(l, i);
        const AVFrame *first = ff_vmaf_hip_input_peek(in, 0);

        if (is_spare(l, i))
            continue;
        waiting |= ff_vmaf_hip_input_awaits(in, window - 1);
        if (held > 1 && first && ff_vmaf_hip_is_from_fixed_pool(first) && !l->warned_pool) {
            ff_vmaf_hip_ladder_warn(
                l, "advice",
                "%s holds %d frames of a decoder that has a fixed number of them. If it "
                "runs out, put -extra_hw_frames %d before its -i.",
                held > searched   ? "cvvdp"
                : l->params.align ? "align"
                                  : "pair=content",
                held, held);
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

/*
 * ffmpeg opens a file only once each of its streams has had a frame, and until then keeps all the
 * others' frames. So a rung that starts late must not be silent for long.
 */
static bool keeps_others_waiting(const VmafHipLadder *l, const VmafHipRung *rung)
{
    enum { MOST_FRAMES = 32, MOST_BYTES = 32 << 20 };
    int64_t frames = 0, bytes = 0;

    if (!l->run->in_ffmpeg || rung->n_sent || rung->first_went_ahead)
        return false;
    for (const VmafHipRung *other = l->rungs; other < l->rungs + l->n_rungs; other++) {
        const VmafHipInput *in = &other->distorted;

        frames = FFMAX(frames, other->n_sent);
        bytes +=
            other->n_sent * av_image_get_buffer_size(in->sw_format, in->link->w, in->link->h, 1);
    }
    return frames > MOST_FRAMES && bytes > MOST_BYTES;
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
        ret = keeps_others_waiting(l, rung) ? ff_vmaf_hip_rung_send_ahead(rung) : 0;
        if (ret >= 0)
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
        wanted |= ff_vmaf_hip_rung_is_wanted(&l->rungs[i]);
    for (int i = 0; wanted && i <= l->n_rungs; i++)
        if (input(l, i)->starved)
            ff_inlink_request_frame(input(l, i)->link);
}

static int run(VmafHipLadder *l)
{
    int ret = 0;

    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];

        if (!rung->finished && ff_vmaf_hip_rung_is_closed(rung))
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

/* Puts the cause of a failure into every open log, a predecessor's too. */
static void record_failure(VmafHipLadder *l)
{
    char cause[VMAF_HIP_CAUSE_SIZE];

    av_strlcpy(cause, *l->run->cause ? l->run->cause : av_err2str(l->failure), sizeof(cause));
    for (int i = 0; l->started && i < l->n_rungs; i++)
        if (!l->rungs[i].finished)
            ff_vmaf_hip_rung_fail(&l->rungs[i], cause);
    ff_vmaf_hip_run_settle(l->run, cause);
}

int ff_vmaf_hip_ladder_activate(VmafHipLadder *l)
{
    if (l->failure)
        return l->failure;

    *l->run->cause = '\0';
    l->failure = run(l);
    if (l->failure)
        record_failure(l);

    /* An error ends the whole graph, so a verdict waits until the frames have been fetched. */
    if (!l->failure && l->last_rung && ff_vmaf_hip_rung_drain(l->last_rung))
        l->failure = l->verdict;
    if (l->failure == AVERROR(ERANGE) && l->run->in_ffmpeg)
        ff_vmaf_hip_say(&l->voice, VMAFHIP_ERROR,
                        "All was scored. ffmpeg's lines below, with \"%s\", mean only that a gate "
                        "was missed.",
                        av_err2str(l->failure));
    /* This can come from a lack of threads, but a caller would take it for "send more input". */
    if (l->failure == AVERROR(EAGAIN))
        l->failure = AVERROR_EXTERNAL;
    return l->failure;
}

/* Returns how many frames were in flight. */
static int stop_rungs(VmafHipLadder *l)
{
    int lost_frames = 0;

    for (int i = 0; i < l->n_rungs; i++) {
        VmafHipRung *rung = &l->rungs[i];

        lost_frames += ff_vmaf_hip_rung_held(rung) + ff_vmaf_hip_input_queued(&rung->distorted);
        rung->finished |= !l->started || (!rung->n_received && l->failure);
        if (!rung->finished)
            ff_vmaf_hip_rung_stop(rung);
        if (!rung->n_received && rung->log_path)
            ff_vmaf_hip_release_logs(l->run, rung->log_path);
        /* Such a log has nothing to wait for, and a successor may take its name. */
        if (!rung->finished && !rung->n_received)
            ff_vmaf_hip_rung_finish(rung);
        ff_vmaf_hip_input_drop_before(&rung->distorted, INT64_MAX);
    }
    return lost_frames;
}

void ff_vmaf_hip_ladder_uninit(VmafHipLadder *l, AVFilterContext *ctx)
{
    bool cut_short = !l->failure && l->n_finished < l->n_rungs;
    VmafHipRun *run = l->run ? l->run : ff_vmaf_hip_run_resume(ctx);

    if (!run) {
        av_freep(&l->rungs);
        return;
    }
    if (!l->run)
        ff_vmaf_hip_run_settle(run, "an input changed in mid-stream, and FFmpeg could not go on");
    else if (l->failure && !l->started)
        record_failure(l);
    run->lost_frames = stop_rungs(l) + (l->started ? 0 : run->lost_frames);
    if (l->started) {
        run->verdict = l->verdict;
        ff_vmaf_hip_run_adopt(run, l->rungs, l->n_rungs, &l->reference.device);
    } else {
        ff_vmaf_hip_rungs_free(&l->rungs, l->n_rungs);
    }
    ff_vmaf_hip_input_uninit(&l->reference);
    ff_vmaf_hip_run_end(run, cut_short && (l->started || run->lost_frames || run->rebuilt));
}
