/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the filter: one or more rungs in step with their reference, from first frame to last. */
#ifndef AVFILTER_VMAF_HIP_LADDER_H
#define AVFILTER_VMAF_HIP_LADDER_H

#include "vmaf_hip_formats.h"
#include "vmaf_hip_run.h"

typedef struct VmafHipLadderParams {
    VmafHipConfig config;
    VmafHipPairRules rules;
    const char *log_path;
    bool number_logs;
    int align;
    int first_wait; /* the pairs that the first score may need, if more than motion's; else 0 */
    VmafHipColourOptions colour;
    const VmafHipNegotiation *negotiation;
} VmafHipLadderParams;

typedef struct VmafHipLadder {
    AVFilterContext *ctx;
    VmafHipLadderParams params;
    VmafHipRun *run;
    VmafHipVoice voice; /* for what concerns all rungs */

    VmafHipInput reference;
    VmafHipRung *rungs;
    int n_rungs, n_finished;
    bool started, warned_pool;
    bool fed; /* input has come since the filter last had to wait for some */

    int verdict;            /* a missed gate or the like, kept until every log is written */
    VmafHipRung *last_rung; /* the one that finished last */
    int failure;            /* an error that has stopped the filter */
} VmafHipLadder;

/* The filter's private context starts with this, so that a ladder can find the others in a graph.
 */
typedef struct VmafHipContextHead {
    const AVClass *class;
    VmafHipLadder ladder;
} VmafHipContextHead;

/* All inputs must be configured. The strings in params must outlive the ladder. */
int ff_vmaf_hip_ladder_config(VmafHipLadder *ladder, AVFilterContext *ctx,
                              const VmafHipLadderParams *params);
int ff_vmaf_hip_ladder_activate(VmafHipLadder *ladder);

/* Prints a warning once, and gives it to every rung's log. */
void ff_vmaf_hip_ladder_warn(VmafHipLadder *ladder, const char *code, const char *format, ...)
    av_printf_format(3, 4);

/* Also sees to the logs that are still open. The ladder need not have been configured. */
void ff_vmaf_hip_ladder_uninit(VmafHipLadder *ladder, AVFilterContext *ctx);

#endif /* AVFILTER_VMAF_HIP_LADDER_H */
