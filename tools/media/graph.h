/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a filter graph as the ffmpeg program does, in a session if it has a vmaf_hip filter. */
#ifndef VH_TOOLS_MEDIA_GRAPH_H
#define VH_TOOLS_MEDIA_GRAPH_H

#include <libavfilter/vmaf_hip_session.h>

#include "tools/media/decoder.h"

/* The caller sets the decoder, or else the frames, which it keeps, and their rate. */
typedef struct MediaGraphInput {
    MediaDecoder *decoder;
    AVFrame *const *frames;
    int n_frames;
    AVRational frame_rate;
    const MediaInput *origin; /* of those frames, or NULL: a still's are read otherwise */

    int failure; /* of its decoder */
    AVFilterContext *source;
    AVFrame *model; /* has the parameters that the graph was built for */
    bool has_ended, is_refused;
} MediaGraphInput;

/* The caller sets the first group, and zeros the rest. It must not move. */
typedef struct MediaGraph {
    const char *description; /* from [0:V:0], [1:V:0]... to [out0], [out1]... */
    MediaGraphInput *inputs;
    int n_inputs, n_outputs;
    /* NULL, or as in AVVmafHipHost, with this graph for `opaque`. */
    void (*configure)(void *opaque, int rung, VmafHipConfig *config, const char **log_path);
    void *cuda_context; /* likewise */

    AVFilterGraph *filters;
    AVFilterContext **sinks;
    AVVmafHipSession *session;
    VhText cause; /* of a failure */
} MediaGraph;

/*
 * Gives the next frame of any output, and returns that output's index, or AVERROR_EOF after the
 * last. If the failure is an input's, reading may go on as if that input had ended.
 */
int media_graph_read(MediaGraph *graph, AVFrame *frame);

/* Frees the filters and writes the logs. The session's scorers last until the graph is closed. */
void media_graph_finish(MediaGraph *graph);
/* Before that, if it did not reach its end. */
void media_graph_fail(MediaGraph *graph, const char *cause);
void media_graph_close(MediaGraph *graph);

/* Sends one frame through a chain of filters. */
int media_filter_frame(AVFrame *result, AVFrame *frame, const VhText *chain, VhText *cause);

static inline double media_seconds(const AVFrame *frame)
{
    return (double)frame->pts * av_q2d(frame->time_base);
}

#endif
