/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run scores one or more rungs in step with their reference, from first frame to last. */
#ifndef AVFILTER_VMAF_HIP_RUN_H
#define AVFILTER_VMAF_HIP_RUN_H

#include "vmaf_hip_formats.h"
#include "vmaf_hip_rung.h"

/* The pointers belong to the current filter, and are valid only while that exists. */
typedef struct VmafHipParams {
    VmafHipConfig config;
    const char *log_path;
    bool number_logs;
    bool has_long_history; /* the first score needs more pairs than motion's does */
    VmafHipColourOptions colour;
    const VmafHipNegotiation *negotiation;
} VmafHipParams;

typedef struct VmafHipRun {
    const AVClass *class; /* so that messages have the filter's name after it is gone */
    char *name;
    char cause[VMAF_HIP_CAUSE_SIZE]; /* the latest error */
    VmafHipLogContext log;           /* for what concerns all rungs */
    const AVVmafHipHost *host;       /* NULL outside a session */
    struct VmafHipRun *next;         /* in the session */

    AVFilterContext *ctx; /* NULL while no filter is bound */
    VmafHipParams params;
    bool awaits_new_graph;

    VmafHipInput reference;
    VmafHipRung *rungs;
    int n_rungs, n_finished;
    bool started;
    bool fed; /* input has come since the filter last had to wait for some */

    int verdict;            /* a missed gate or the like, kept until every log is written */
    VmafHipRung *last_rung; /* the one that finished last */
    int failure;            /* an error that has stopped the run */
} VmafHipRun;

/* Where one of our filters keeps its run. NULL for any other filter. */
VmafHipRun **ff_vmaf_hip_run_of(AVFilterContext *ctx);

VmafHipRun *ff_vmaf_hip_run_alloc(const AVFilterContext *ctx, const AVVmafHipHost *host);

/* The index after the last rung's is the reference's. */
static inline VmafHipInput *ff_vmaf_hip_run_input(VmafHipRun *run, int index)
{
    return index < run->n_rungs ? &run->rungs[index].distorted : &run->reference;
}

/* Gives the run a filter whose inputs are all configured: its first, or one of a new graph. */
int ff_vmaf_hip_run_bind(VmafHipRun *run, AVFilterContext *ctx, const VmafHipParams *params);
void ff_vmaf_hip_run_unbind(VmafHipRun *run);

int ff_vmaf_hip_run_activate(VmafHipRun *run);

/* As avfilter_vmaf_hip_drain. Returns 1 if it sent any frame. */
int ff_vmaf_hip_run_drain(VmafHipRun *run);

/* With no filter bound: closes the logs that are still open. Returns the failure or the verdict. */
int ff_vmaf_hip_run_finish(VmafHipRun *run);

void ff_vmaf_hip_run_free(VmafHipRun **freed);

#endif
