/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libavutil/mem.h"

#include "avfilter_internal.h"
#include "filters.h"
#include "vmaf_hip_run.h"
#include "vmaf_hip_session.h"

/* Before FFmpeg 8, an empty source reports nothing. */
#ifndef FFERROR_BUFFERSRC_EMPTY
#define FFERROR_BUFFERSRC_EMPTY 0
#endif

struct AVVmafHipSession {
    AVVmafHipHost host;
    VmafHipRun *first; /* in the order of their filters */
};

int avfilter_vmaf_hip_attach(AVVmafHipSession **session, AVFilterGraph *graph,
                             const AVVmafHipHost *host)
{
    VmafHipRun **link = NULL;

    for (unsigned i = 0; i < graph->nb_filters; i++) {
        VmafHipRun **run = ff_vmaf_hip_run_of(graph->filters[i]);

        if (!run)
            continue;
        if (!*session)
            *session = av_mallocz(sizeof(**session));
        if (!*session)
            return AVERROR(ENOMEM);
        (*session)->host = *host;
        link = link ? &(*link)->next : &(*session)->first;
        if (!*link)
            *link = ff_vmaf_hip_run_alloc(graph->filters[i], &(*session)->host);
        *run = *link;
        if (!*run)
            return AVERROR(ENOMEM);
    }
    return 0;
}

static int run_until_idle(AVFilterGraph *graph)
{
    int ret;

    do
        ret = ff_filter_graph_run_once(graph);
    while (ret >= 0 || ret == FFERROR_BUFFERSRC_EMPTY);
    return ret == AVERROR(EAGAIN) ? 0 : ret;
}

int avfilter_vmaf_hip_drain(AVVmafHipSession *session, AVFilterGraph *graph)
{
    int ret = 0;

    /* Again while frames move, since one of our filters may feed another. */
    for (bool sent = session && graph; sent && ret >= 0;) {
        ret = run_until_idle(graph);
        sent = false;
        for (VmafHipRun *run = session->first; run && ret >= 0; run = run->next) {
            ret = ff_vmaf_hip_run_drain(run);
            sent |= ret > 0;
        }
    }
    return FFMIN(ret, 0);
}

void avfilter_vmaf_hip_fail(AVVmafHipSession *session, const char *cause)
{
    for (VmafHipRun *run = session ? session->first : NULL; run; run = run->next)
        for (int i = 0; run->started && i < run->n_rungs; i++)
            if (!run->rungs[i].finished)
                ff_vmaf_hip_rung_fail(&run->rungs[i], cause);
}

int avfilter_vmaf_hip_finish(AVVmafHipSession *session)
{
    int first = 0;

    for (VmafHipRun *run = session ? session->first : NULL; run; run = run->next) {
        int ret = ff_vmaf_hip_run_finish(run);

        first = first ? first : ret;
    }
    return first;
}

VmafHip *avfilter_vmaf_hip_scorer(const AVVmafHipSession *session, int rung)
{
    const VmafHipRun *run = session ? session->first : NULL;

    return run && rung < run->n_rungs ? run->rungs[rung].log.scorer : NULL;
}

const char *avfilter_vmaf_hip_cause(const AVVmafHipSession *session)
{
    return session && session->first ? session->first->cause : "";
}

void avfilter_vmaf_hip_free(AVVmafHipSession **session)
{
    for (VmafHipRun *run = *session ? (*session)->first : NULL, *next; run; run = next) {
        next = run->next;
        ff_vmaf_hip_run_free(&run);
    }
    av_freep(session);
}
