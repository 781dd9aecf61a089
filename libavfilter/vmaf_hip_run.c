/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libavutil/hwcontext.h"
#include "libavutil/pixdesc.h"

#include "filters.h"
#include "vmaf_hip_map.h"
#include "vmaf_hip_run.h"

static void retire(VmafHipRun *run, VmafHipRung *rung, int verdict)
{
    rung->ended = rung->finished = true;
    if (!run->verdict)
        run->verdict = verdict;
    if (++run->n_finished == run->n_rungs)
        run->last_rung = rung;
}

/* Outside a session, the only way to report a verdict is an error for an output that asks. */
static bool keeps_outputs_open(const VmafHipRun *run, const VmafHipRung *rung)
{
    return !run->host && run->verdict && rung == run->last_rung;
}

static bool is_spare(const VmafHipRun *run, int index)
{
    return index < run->n_rungs ? run->rungs[index].finished : run->n_finished == run->n_rungs;
}

/* A program would wait for ever on an input that is closed while a frame is still asked of it. */
static void close_spare_links(VmafHipRun *run)
{
    for (int i = 0; i <= run->n_rungs; i++) {
        if (!is_spare(run, i))
            continue;
        if (i < run->n_rungs && !keeps_outputs_open(run, &run->rungs[i]))
            ff_vmaf_hip_rung_end_outputs(&run->rungs[i]);
        if (!ff_outlink_frame_wanted(run->ctx->inputs[i]))
            ff_vmaf_hip_input_close(ff_vmaf_hip_run_input(run, i));
    }
}

/* Swapped inputs give a score that looks right and is not. */
static void name_reference(VmafHipRun *run, const VmafHipPicture *first)
{
    const AVFrame *frame = first->frame;
    const char *name = run->reference.name;

    ff_vmaf_hip_log(
        &run->log, VMAFHIP_INFO, "The reference is the %s input%s%s: %dx%d %s.",
        run->n_rungs > 1 ? "last" : "second", *name ? ", stream " : "", name, first->format.width,
        first->format.height,
        av_get_pix_fmt_name(frame->hw_frames_ctx
                                ? ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format
                                : frame->format));
}

/* A map's size is set before any frame has come, and so before its crop fields are known. */
static int fit_maps(VmafHipRun *run, const VmafHipFormat *format)
{
    const AVFilterLink *map = run->rungs[0].map_output;

    for (int i = 0; map && i < run->n_rungs; i++)
        ff_vmaf_hip_map_set_shape(run->rungs[i].map_output,
                                  run->reference.reader.link->sample_aspect_ratio, format->width,
                                  format->height);
    if (!map || run->params.config.width || (map->w == format->width && map->h == format->height))
        return 0;
    return ff_vmaf_hip_fail(
        &run->log, AVERROR(EINVAL),
        "The reference's frames are marked as cropped, which the map learns too "
        "late. Add size=%dx%d: that changes no score.",
        format->width, format->height);
}

static int start_rungs(VmafHipRun *run)
{
    const VmafHipPicture *reference = ff_vmaf_hip_input_peek(&run->reference, 0);
    VmafHip *first = NULL;

    if (reference) {
        name_reference(run, reference);
        if (fit_maps(run, &reference->format) < 0)
            return AVERROR(EINVAL);
    }
    for (VmafHipRung *rung = run->rungs; rung < run->rungs + run->n_rungs; rung++) {
        int ret;

        if (rung->finished)
            continue;
        if (!reference || !ff_vmaf_hip_input_peek(&rung->distorted, 0)) {
            retire(run, rung,
                   ff_vmaf_hip_fail(&rung->log, AVERROR_INVALIDDATA,
                                    "No frame was scored: the %s input is empty.",
                                    reference ? "distorted" : "reference"));
            continue;
        }
        ret = ff_vmaf_hip_rung_start(rung, first, run->n_rungs);
        if (ret < 0)
            return ret;
        if (!first)
            first = rung->log.scorer;
    }
    run->started = true;
    return 0;
}

/* Starts once every input has ended or shown its first frame. */
static int start(VmafHipRun *run)
{
    bool waiting = false;

    for (int i = 0; i <= run->n_rungs; i++)
        waiting |=
            !is_spare(run, i) && ff_vmaf_hip_input_awaits_start(ff_vmaf_hip_run_input(run, i));
    return waiting ? 0 : start_rungs(run);
}

/* Serving the rung that lags makes all of them use a reference frame before the next one. */
static VmafHipRung *hindmost_rung(VmafHipRun *run)
{
    VmafHipRung *hindmost = NULL;

    for (VmafHipRung *rung = run->rungs; rung < run->rungs + run->n_rungs; rung++)
        if (!rung->ended &&
            (!hindmost || rung->cursor < hindmost->cursor ||
             (rung->cursor == hindmost->cursor && rung->n_matched < hindmost->n_matched)))
            hindmost = rung;
    return hindmost;
}

/* A program that awaits all outputs keeps the others' frames while a rung that starts late is
 * silent. */
static bool keeps_others_waiting(const VmafHipRun *run, const VmafHipRung *rung)
{
    enum { MOST_FRAMES = 32, MOST_BYTES = 32 << 20 };
    int64_t frames = 0, bytes = 0;

    if (!run->host || !run->host->awaits_all_outputs || rung->n_sent)
        return false;
    for (const VmafHipRung *other = run->rungs; other < run->rungs + run->n_rungs; other++) {
        frames = FFMAX(frames, other->n_sent);
        bytes += other->n_sent * other->output->w * other->output->h * 3 / 2;
    }
    return frames > MOST_FRAMES && bytes > MOST_BYTES;
}

/*
 * A decoder with a fixed pool would run out while we hold its frames. So we hold copies, and its
 * distorted frames leave at once.
 */
static int free_surfaces(VmafHipRun *run, int index)
{
    VmafHipInput *in = ff_vmaf_hip_run_input(run, index);
    VmafHipRung *rung = index < run->n_rungs ? &run->rungs[index] : NULL;
    int64_t end = ff_vmaf_hip_input_end(in);
    VmafHipPicture *picture = ff_vmaf_hip_input_peek(in, end - 1);
    int ret = 0;

    if (!in->reader.holds_many || !picture || !ff_vmaf_hip_is_from_fixed_pool(picture->frame))
        return 0;
    if (rung && !rung->n_sent)
        ff_vmaf_hip_log(&rung->log, VMAFHIP_INFO,
                        "This decoder has a fixed number of frames, so they leave without their "
                        "scores. The log has them.");
    if (rung)
        ret = ff_vmaf_hip_rung_send_ahead(rung, end);
    if (rung && ret >= 0)
        ret = ff_vmaf_hip_rung_keep_last(rung, picture->frame) ?: ret;
    while ((picture = ff_vmaf_hip_input_peek(in, --end)) && picture->frame->buf[0])
        ff_vmaf_hip_picture_free_surface(picture);
    return ret;
}

/* Returns how many frames were sent on. */
static int deliver(VmafHipRun *run)
{
    int count = 0;

    for (VmafHipRung *rung = run->rungs; rung < run->rungs + run->n_rungs; rung++) {
        int ret;

        if (rung->finished)
            continue;
        ret = keeps_others_waiting(run, rung) ? ff_vmaf_hip_rung_send_ahead(rung, 1) : 0;
        if (ret > 0)
            ff_vmaf_hip_log(&rung->log, VMAFHIP_INFO,
                            "This input starts late, so its first frame leaves without its scores. "
                            "The log has them.");
        if (ret >= 0)
            ret = ff_vmaf_hip_rung_deliver(rung, run->fed);
        if (ret < 0)
            return ret;
        if (!ret && rung->ended && !ff_vmaf_hip_rung_held(rung))
            retire(run, rung, ff_vmaf_hip_rung_finish(rung, &run->params.config));
        count += ret;
    }
    return count;
}

/* Pairs and submits until frames have left (positive) or more input is needed (0). */
static int advance(VmafHipRun *run)
{
    for (;;) {
        VmafHipRung *rung;
        int ret = deliver(run);

        if (ret)
            return ret;
        rung = hindmost_rung(run);
        if (!rung)
            return 0;
        ff_vmaf_hip_input_drop_before(&run->reference, rung->cursor);
        ret = ff_vmaf_hip_rung_step(rung);
        if (ret <= 0)
            return ret;
    }
}

/* Asking only for what is lacking keeps a fast input from piling up behind a slow one. */
static void request_input(VmafHipRun *run)
{
    bool wanted = false;

    for (int i = 0; i < run->n_rungs; i++)
        wanted |= ff_vmaf_hip_rung_is_wanted(&run->rungs[i]);
    for (int i = 0; wanted && i <= run->n_rungs; i++)
        if (ff_vmaf_hip_input_is_starved(ff_vmaf_hip_run_input(run, i)))
            ff_inlink_request_frame(run->ctx->inputs[i]);
}

static int move_frames(VmafHipRun *run)
{
    int ret = 0;

    for (VmafHipRung *rung = run->rungs; rung < run->rungs + run->n_rungs; rung++)
        if (!rung->finished && ff_vmaf_hip_rung_is_closed(rung))
            retire(run, rung,
                   run->started ? ff_vmaf_hip_rung_finish(rung, &run->params.config) : 0);
    for (int i = 0; i <= run->n_rungs && ret >= 0; i++) {
        ret = ff_vmaf_hip_input_pull(ff_vmaf_hip_run_input(run, i));
        run->fed |= ret > 0;
    }
    if (ret >= 0 && !run->started)
        ret = start(run);
    for (int i = 0; i <= run->n_rungs && ret >= 0 && run->started; i++)
        ret = free_surfaces(run, i);
    if (ret >= 0 && run->started)
        ret = advance(run);
    close_spare_links(run);

    run->fed &= ret > 0;
    if (ret > 0)
        ff_filter_set_ready(run->ctx, 100);
    else if (!ret)
        request_input(run);
    return FFMIN(ret, 0);
}

int ff_vmaf_hip_run_activate(VmafHipRun *run)
{
    if (run->failure)
        return run->failure;
    if (!run->verdict)
        *run->cause = '\0';
    run->failure = move_frames(run);
    for (int i = 0; run->failure && run->started && i < run->n_rungs; i++)
        if (!run->rungs[i].finished)
            ff_vmaf_hip_rung_fail(&run->rungs[i],
                                  *run->cause ? run->cause : av_err2str(run->failure));

    /* An error ends the whole graph, so a verdict waits until the frames have been fetched. */
    if (!run->failure && keeps_outputs_open(run, run->last_rung) && run->last_rung &&
        ff_vmaf_hip_rung_is_drained(run->last_rung))
        run->failure = run->verdict;
    /* This can come from a lack of threads, but a caller would take it for "send more input". */
    if (run->failure == AVERROR(EAGAIN))
        run->failure = AVERROR_EXTERNAL;
    return run->failure;
}

int ff_vmaf_hip_run_drain(VmafHipRun *run)
{
    int sent = 0;

    run->awaits_new_graph = run->n_finished < run->n_rungs;
    for (VmafHipRung *rung = run->rungs; run->ctx && rung < run->rungs + run->n_rungs; rung++) {
        int ret = rung->finished ? 0 : ff_vmaf_hip_rung_send_ahead(rung, INT64_MAX);

        if (ret < 0)
            return ret;
        sent |= ret;
    }
    return sent;
}
