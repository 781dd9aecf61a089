/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When an input's parameters change, ffmpeg destroys the filter with no end of stream and builds
 * another. This is the process's memory of such runs, which keeps their logs apart.
 */
#ifndef AVFILTER_VMAF_HIP_HISTORY_H
#define AVFILTER_VMAF_HIP_HISTORY_H

#include <stdbool.h>

/* How a run ended. */
typedef struct VmafHipEnding {
    bool cut_short;  /* destroyed before the end of its inputs */
    bool has_scores; /* and so a log that is worth keeping */
    int lost_frames;
    int error; /* one that came too late to be returned */
} VmafHipEnding;

typedef struct VmafHipRun {
    struct VmafHipRecord *record;
    int part; /* 0, unless an unfinished or a running filter has the same name */
    VmafHipEnding predecessor;
} VmafHipRun;

/* name: the log's path, or the filter's name if it has no log. */
void ff_vmaf_hip_run_begin(VmafHipRun *run, const char *name);
void ff_vmaf_hip_run_end(VmafHipRun *run, const VmafHipEnding *ending);

/*
 * Replaces each %d with `number`, unless that is negative, and turns log.json into log.PART.json,
 * unless it is a pipe or a device. Returns NULL if memory is short.
 */
char *ff_vmaf_hip_log_path(const char *pattern, int number, int part);

#endif /* AVFILTER_VMAF_HIP_HISTORY_H */
