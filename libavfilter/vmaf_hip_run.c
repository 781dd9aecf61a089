/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <pthread.h>
#include <string.h>

#include "libavutil/mem.h"

#include "vmaf_hip_log_name.h"
#include "vmaf_hip_run.h"
#include "vmaf_hip_upstream.h"

/* Each thread's list of runs that wait for a successor. */
static pthread_key_t waiting;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool has_key;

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

static void free_runs(void *first)
{
    for (VmafHipRun *run = first, *next; run; run = next) {
        next = run->next;
        ff_vmaf_hip_run_settle(run, NULL);
        ff_vmaf_hip_release_logs(run, NULL);
        av_free(run->name);
        av_free(run);
    }
}

static void create_key(void)
{
    has_key = !pthread_key_create(&waiting, free_runs);
}

static const char *instance_name(const AVFilterContext *ctx)
{
    return ctx->name ? ctx->name : ctx->filter->name;
}

VmafHipRun *ff_vmaf_hip_run_resume(AVFilterContext *ctx)
{
    VmafHipRun *first, **link = &first, *run;

    pthread_once(&once, create_key);
    first = has_key ? pthread_getspecific(waiting) : NULL;
    while (*link && strcmp((*link)->name, instance_name(ctx)) != 0)
        link = &(*link)->next;
    run = *link;
    if (run) {
        *link = run->next;
        pthread_setspecific(waiting, first);
        run->next = NULL;
        run->rebuilt = true;
    }
    return run;
}

VmafHipRun *ff_vmaf_hip_run_begin(AVFilterContext *ctx)
{
    VmafHipRun *run = ff_vmaf_hip_run_resume(ctx);

    if (run)
        return run;
    run = av_mallocz(sizeof(*run));
    if (!run)
        return NULL;
    run->class = &run_class;
    run->name = av_strdup(instance_name(ctx));
    for (unsigned i = 0; i < ctx->nb_inputs; i++)
        run->in_ffmpeg |= ff_vmaf_hip_stream_name(ctx->inputs[i]) != NULL;
    if (!run->name)
        av_freep(&run);
    return run;
}

static int close_log(VmafHipRun *run, VmafHipRung *rung, const char *failure)
{
    if (failure) {
        vmafhip_record_error(rung->voice.scorer, failure);
    } else if (run->rebuilt) {
        rung->voice.muted = true;
        ff_vmaf_hip_warn(
            &rung->voice, "rebuilt",
            "The filter was rebuilt in mid-stream, so this log ends there, and another "
            "goes on. For one run, put -reinit_filter 0 before each -i.");
        rung->voice.muted = false;
    }
    return vmafhip_finish(rung->voice.scorer);
}

void ff_vmaf_hip_run_settle(VmafHipRun *run, const char *failure)
{
    for (int i = 0; i < run->n_rungs; i++) {
        VmafHipRung *rung = &run->rungs[i];
        int ret = rung->finished ? 0 : close_log(run, rung, failure);

        if (!run->verdict && rung->n_received)
            run->verdict = ret;
    }
    ff_vmaf_hip_rungs_free(&run->rungs, run->n_rungs);
    run->n_rungs = 0;
    av_buffer_unref(&run->reference_device);
}

void ff_vmaf_hip_run_adopt(VmafHipRun *run, VmafHipRung *rungs, int n_rungs,
                           AVBufferRef **reference_device)
{
    run->rungs = rungs;
    run->n_rungs = n_rungs;
    run->rebuilt = false;
    FFSWAP(AVBufferRef *, run->reference_device, *reference_device);
    for (int i = 0; i < n_rungs; i++)
        rungs[i].voice.log_ctx = run;
}

void ff_vmaf_hip_run_end(VmafHipRun *run, bool cut_short)
{
    if (cut_short && run->in_ffmpeg && has_key) {
        run->next = pthread_getspecific(waiting);
        if (!pthread_setspecific(waiting, run))
            return;
        run->next = NULL;
    }
    free_runs(run);
}
