/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run's making, its binding to a filter's links, and its end. vmaf_hip_run.c moves the frames. */

#include "libavutil/avstring.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "vmaf_hip_log_name.h"
#include "vmaf_hip_run.h"

/* Frames held beyond those in flight, while nobody asks for output. */
#define SPARE_FRAMES 16

static const char *name_of(void *run)
{
    return ((VmafHipRun *)run)->name;
}

static const AVClass run_class = {
    .class_name = "vmaf_hip",
    .item_name = name_of,
    .version = LIBAVUTIL_VERSION_INT,
    .category = AV_CLASS_CATEGORY_FILTER,
};

VmafHipRun *ff_vmaf_hip_run_alloc(const AVFilterContext *ctx, const AVVmafHipHost *host)
{
    VmafHipRun *run = av_mallocz(sizeof(*run));

    if (!run)
        return NULL;
    run->class = &run_class;
    run->host = host;
    run->log.run = run;
    run->reference.log = &run->log;
    run->name = av_strdup(ctx->name ? ctx->name : ctx->filter->name);
    run->rungs = av_calloc(ctx->nb_inputs - 1, sizeof(*run->rungs));
    run->n_rungs = (int)ctx->nb_inputs - 1;
    if (run->name && run->rungs)
        return run;
    av_free(run->name);
    av_free(run->rungs);
    av_free(run);
    return NULL;
}

static int name_log(VmafHipRun *run, VmafHipRung *rung, const char *path, int number)
{
    const AVVmafHipHost *host = run->host;
    bool renamed;

    rung->log_path = ff_vmaf_hip_claim_log(run, path, number, &renamed);
    if (!rung->log_path)
        return AVERROR(ENOMEM);
    if (renamed)
        ff_vmaf_hip_warn(&rung->log, "advice",
                         "An earlier filter has this log_path, and its log is kept. This one "
                         "writes %s.",
                         rung->log_path);
    if (host && host->writes && host->writes(host->opaque, rung->log_path))
        return ff_vmaf_hip_fail(&rung->log, AVERROR(EEXIST),
                                "cannot write the log '%s': the file is an output of this command, "
                                "and so is never replaced",
                                rung->log_path);
    return 0;
}

/* Rounding decides which frames meet, so this is the time base that framesync would use. */
static AVRational common_time_base(const VmafHipRung *rung, const VmafHipConfig *config)
{
    AVRational ours = rung->distorted.reader.link->time_base;

    if (config->pairing == VMAFHIP_PAIR_NOT_LATER && config->ending == VMAFHIP_END_PASS)
        return ours;
    return av_gcd_q(ours, rung->reference->reader.link->time_base, AV_TIME_BASE / 2,
                    AV_TIME_BASE_Q);
}

static int create_scorer(VmafHipRun *run, int index)
{
    VmafHipRung *rung = &run->rungs[index];
    VmafHipConfig config = run->params.config;
    const char *log_path = NULL;
    int ret;

    config.messages = ff_vmaf_hip_messages(&rung->log);
    if (run->host && run->host->configure)
        run->host->configure(run->host->opaque, index, &config, &log_path);
    rung->time_base = common_time_base(rung, &config);
    rung->asked = -1;
    rung->end_pts = AV_NOPTS_VALUE;
    rung->max_held = config.frames_in_flight + SPARE_FRAMES;
    rung->by_index = config.pairing == VMAFHIP_PAIR_BY_INDEX;
    rung->repeats = config.ending == VMAFHIP_END_REPEAT;
    ret = vmafhip_create(&rung->log.scorer, &config);
    if (ret < 0)
        return ret;
    if (run->params.negotiation->differs_alone[index])
        ff_vmaf_hip_warn(&rung->log, "ladder",
                         "The reference is converted to suit the first distorted input, and would "
                         "be converted otherwise for this one, whose scores may so be wrong. Score "
                         "it in a run of its own.");
    if (log_path)
        return name_log(run, rung, log_path, -1);
    return run->params.log_path
               ? name_log(run, rung, run->params.log_path, run->params.number_logs ? index : -1)
               : 0;
}

static bool feeds_all_sinks(const AVFilterContext *ctx)
{
    unsigned n_sinks = 0;

    for (unsigned i = 0; i < ctx->graph->nb_filters; i++)
        n_sinks += !ctx->graph->filters[i]->nb_outputs;
    return n_sinks == 1 && ctx->nb_outputs == 1;
}

/* A rung that needs other YUV than the first does from an RGB reference has a copy of that input.
 */
static int bind_reference(VmafHipRun *run, VmafHipRung *rung, const VmafHipTarget *target)
{
    VmafHipInput *in = rung->reference ? rung->reference : &run->reference;

    while (!rung->reference && target->is_set && in->queue &&
           !ff_vmaf_hip_same_target(&in->reader.target, target)) {
        if (!in->copy)
            in->copy = av_mallocz(sizeof(*in->copy));
        if (!in->copy)
            return AVERROR(ENOMEM);
        in->copy->log = in->log;
        in->copy->first_id = in->first_id + (1ULL << 48);
        in = in->copy;
    }
    rung->reference = in;
    return in == &run->reference
               ? 0
               : ff_vmaf_hip_input_bind(in, run->reference.reader.link, target, run->host);
}

static int bind_rung(VmafHipRun *run, int index)
{
    AVFilterContext *ctx = run->ctx;
    VmafHipRung *rung = &run->rungs[index];
    int ret;

    if (!rung->reference && run->n_rungs > 1)
        av_strlcatf(rung->log.label, sizeof(rung->log.label), "distorted %d: ", index);
    rung->log.run = run;
    rung->distorted.log = &rung->log;
    rung->drives_graph = run->host && feeds_all_sinks(ctx);
    rung->output = ctx->outputs[index];
    /* The frames of an earlier graph may not fit this one. */
    rung->n_sent = ff_vmaf_hip_input_end(&rung->distorted);
    rung->map_output =
        (int)ctx->nb_outputs > run->n_rungs ? ctx->outputs[run->n_rungs + index] : NULL;
    ret = bind_reference(run, rung, &run->params.negotiation->own_targets[index]);
    if (ret < 0)
        return ret;
    ret = ff_vmaf_hip_input_bind(&rung->distorted, ctx->inputs[index],
                                 &run->params.negotiation->targets[index], run->host);
    return ret < 0 || rung->log.scorer ? ret : create_scorer(run, index);
}

/* The reference's CUDA context goes first. Frames of any other context are downloaded. */
static void set_up_readers(VmafHipRun *run)
{
    const VmafHipConfig *config = &run->params.config;
    void *context = ff_vmaf_hip_cuda_context(run->reference.reader.link);

    for (int i = 0; i < run->n_rungs && !context; i++)
        context = ff_vmaf_hip_cuda_context(run->rungs[i].distorted.reader.link);
    if (!context && run->host)
        context = run->host->cuda_context;
    if (config->backend == VMAFHIP_BACKEND_HIP || config->backend == VMAFHIP_BACKEND_CPU)
        context = NULL;
    for (int i = 0; i <= run->n_rungs; i++)
        for (VmafHipInput *in = ff_vmaf_hip_run_input(run, i); in; in = in->copy) {
            in->reader.cuda_context = context;
            in->reader.holds_many = !config->disable_guard || config->pair_by_content ||
                                    config->align || run->params.has_long_history;
        }
}

/* The user's tags belong to the filter, and so last only as long as its graph. */
static void give_colour_options(VmafHipRun *run)
{
    const VmafHipColourOptions *colour = &run->params.colour;

    for (int i = 0; i <= run->n_rungs; i++)
        for (VmafHipInput *in = ff_vmaf_hip_run_input(run, i); in; in = in->copy) {
            in->reader.sees_colour = run->params.negotiation->sees_colour;
            in->reader.role = i < run->n_rungs ? "distorted" : "reference";
            in->reader.given_tags[0] = colour->both;
            in->reader.given_tags[1] = i < run->n_rungs ? colour->distorted : colour->reference;
        }
}

int ff_vmaf_hip_run_bind(VmafHipRun *run, AVFilterContext *ctx, const VmafHipParams *params)
{
    bool is_first = !run->reference.queue;
    int ret = run->failure;

    run->ctx = ctx;
    run->params = *params;
    run->awaits_new_graph = false;
    if (ret >= 0)
        ret = ff_vmaf_hip_input_bind(&run->reference, ctx->inputs[run->n_rungs],
                                     &params->negotiation->targets[run->n_rungs], run->host);
    for (int i = 0; i < run->n_rungs && ret >= 0; i++)
        ret = bind_rung(run, i);
    if (ret >= 0 && is_first)
        set_up_readers(run);
    if (ret >= 0)
        give_colour_options(run);
    return run->failure = ret;
}

void ff_vmaf_hip_run_unbind(VmafHipRun *run)
{
    run->ctx = NULL;
    for (int i = 0; i < run->n_rungs; i++)
        run->rungs[i].output = run->rungs[i].map_output = NULL;
}

int ff_vmaf_hip_run_finish(VmafHipRun *run)
{
    if (run->awaits_new_graph && !run->failure)
        run->failure =
            ff_vmaf_hip_fail(&run->log, AVERROR(EINVAL),
                             "an input changed in mid-stream, and FFmpeg could not go on");
    for (int i = 0; run->started && i < run->n_rungs; i++) {
        VmafHipRung *rung = &run->rungs[i];
        int ret;

        if (rung->finished)
            continue;
        if (run->failure)
            ff_vmaf_hip_rung_fail(rung, *run->cause ? run->cause : av_err2str(run->failure));
        ret = ff_vmaf_hip_rung_finish(rung, &run->params.config);
        if (!run->verdict && rung->n_received)
            run->verdict = ret;
    }
    return run->failure ? run->failure : run->verdict;
}

void ff_vmaf_hip_run_free(VmafHipRun **freed)
{
    VmafHipRun *run = *freed;

    /* Backwards, as later scorers share with the first. Any input may own their CUDA context. */
    for (int i = run->n_rungs; i-- > 0;)
        vmafhip_destroy(&run->rungs[i].log.scorer);
    for (int i = 0; i < run->n_rungs; i++) {
        av_frame_free(&run->rungs[i].last_frame);
        av_free(run->rungs[i].log_path);
        ff_vmaf_hip_input_uninit(&run->rungs[i].distorted);
    }
    ff_vmaf_hip_input_uninit(&run->reference);
    ff_vmaf_hip_release_logs(run);
    av_free(run->rungs);
    av_free(run->name);
    av_freep((void *)freed);
}
