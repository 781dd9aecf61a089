/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * For a program that runs graphs with vmaf_hip filters. In a session, their scores outlive the
 * graph: a graph that is rebuilt in mid-stream goes on with the same logs, and a missed gate is
 * reported at the end, however the run ended. Without one, each filter stands alone.
 */
#ifndef AVFILTER_VMAF_HIP_SESSION_H
#define AVFILTER_VMAF_HIP_SESSION_H

#include <vmafhip.h>

#include "avfilter.h"

typedef struct AVVmafHipSession AVVmafHipSession;

/* Where a graph's input comes from. */
typedef struct AVVmafHipSource {
    char name[32]; /* for messages, such as "1:0" */
    const struct AVFormatContext *file;
    const struct AVStream *stream;
} AVVmafHipSource;

/* What the program knows. Any callback may be NULL. */
typedef struct AVVmafHipHost {
    void *opaque;
    /* Fills in what it knows of a source filter's stream. */
    void (*describe)(void *opaque, const AVFilterContext *source, AVVmafHipSource *about);
    /* Whether the program writes this file itself. */
    bool (*writes)(void *opaque, const char *path);
    /* May change the configuration of a distorted input's scorer, and name its log. */
    void (*configure)(void *opaque, int rung, VmafHipConfig *config, const char **log_path);
    /* The program buffers a graph's frames until each output has had one. */
    bool awaits_all_outputs;
    /*
     * NULL, or the CUcontext to score in. A link of 4:2:0 in host memory that comes straight from a
     * source may then also carry CUDA frames of that context.
     */
    void *cuda_context;
} AVVmafHipHost;

/* Before avfilter_graph_config. Makes the session if *session is NULL and the graph needs one. */
int avfilter_vmaf_hip_attach(AVVmafHipSession **session, AVFilterGraph *graph,
                             const AVVmafHipHost *host);

/*
 * Before a graph is freed in mid-stream: sends on the frames that await their scores, without them.
 * The logs still get those.
 */
int avfilter_vmaf_hip_drain(AVVmafHipSession *session, AVFilterGraph *graph);

/* Once the graph is freed: gives the open logs the pairs in flight, and why no more came. */
void avfilter_vmaf_hip_fail(AVVmafHipSession *session, const char *cause);

/*
 * Once the graph is freed: writes the logs that are still open. Returns the first failure, which
 * for a missed gate is AVERROR(ERANGE). Takes NULL.
 */
int avfilter_vmaf_hip_finish(AVVmafHipSession *session);

/* Of the graph's first filter: a distorted input's scorer or NULL, and why it failed or "". */
VmafHip *avfilter_vmaf_hip_scorer(const AVVmafHipSession *session, int rung);
const char *avfilter_vmaf_hip_cause(const AVVmafHipSession *session);

void avfilter_vmaf_hip_free(AVVmafHipSession **session);

/*
 * Fills an empty frame with a still as the metrics see it: on mid-gray, and in sRGB. `planes` has
 * the samples of `decoded` as gbrap, and is changed.
 */
int avfilter_vmaf_hip_show_still(AVFrame *shown, AVFrame *planes, const AVFrame *decoded);

#endif
