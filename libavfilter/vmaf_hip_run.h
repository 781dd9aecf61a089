/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When an input's parameters change, the ffmpeg program destroys the filter with no end of stream,
 * and builds another on the same thread. To the first filter that looks just like -frames:v or a
 * signal. So its logs stay open until a successor has started or failed, or the thread ends.
 *
 * A run is what such a line of filters shares. Other programs' filters have one each.
 */
#ifndef AVFILTER_VMAF_HIP_RUN_H
#define AVFILTER_VMAF_HIP_RUN_H

#include "vmaf_hip_rung.h"

typedef struct VmafHipRun {
    const AVClass *class; /* so that messages have the filter's name after it is gone */
    char *name;
    char cause[VMAF_HIP_CAUSE_SIZE];
    bool in_ffmpeg;

    /* What a filter that was cut short has left. */
    struct VmafHipRun *next;
    bool rebuilt;
    int lost_frames, verdict;
    VmafHipRung *rungs;
    int n_rungs;
    AVBufferRef *reference_device;
} VmafHipRun;

/* Takes over the run of a predecessor, or begins one. NULL if memory is short. */
VmafHipRun *ff_vmaf_hip_run_begin(AVFilterContext *ctx);

/* The same, but NULL if there is no predecessor. */
VmafHipRun *ff_vmaf_hip_run_resume(AVFilterContext *ctx);

/*
 * Closes the logs of the predecessor's rungs, as failed unless `failure` is NULL. A missed gate or
 * the like goes to `verdict`.
 */
void ff_vmaf_hip_run_settle(VmafHipRun *run, const char *failure);

/* Takes over the rungs of a filter that is destroyed, whose logs may be open. It must be settled.
 */
void ff_vmaf_hip_run_adopt(VmafHipRun *run, VmafHipRung *rungs, int n_rungs,
                           AVBufferRef **reference_device);

/* Leaves the run for a successor if one may come, and else settles and frees it. */
void ff_vmaf_hip_run_end(VmafHipRun *run, bool cut_short);

#endif /* AVFILTER_VMAF_HIP_RUN_H */
