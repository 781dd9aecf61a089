/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A rung is one distorted input, with its scorer and its outputs. */
#ifndef AVFILTER_VMAF_HIP_RUNG_H
#define AVFILTER_VMAF_HIP_RUNG_H

#include "vmaf_hip_input.h"

/* The tags that the user puts in place of the frames' own. Any may be NULL. */
typedef struct VmafHipColourOptions {
    char *both, *distorted, *reference;
} VmafHipColourOptions;

typedef struct VmafHipRung {
    VmafHipLogContext log; /* has the scorer */
    char *log_path;
    VmafHipInput distorted, *reference;
    AVFilterLink *output, *map_output; /* the second may be NULL */
    AVRational time_base;              /* in which both inputs' times are compared */

    int asked;          /* the VmafHipMatch that awaits a frame, or -1 */
    int64_t n_shown[2]; /* frames shown to matching, by VmafHipMatch */
    int64_t cursor;     /* the oldest reference frame that is still needed */
    int64_t last_reference;
    /* A distorted frame is matched, and then held until it leaves with its scores. */
    int64_t n_matched, n_sent, n_received;
    int max_held;
    bool drives_graph; /* it feeds the graph's only sink, so the program pulls its frames */
    bool by_index;
    bool repeats;        /* repeat the last distorted frame if the reference is longer */
    AVFrame *last_frame; /* the frame to repeat */
    int64_t end_pts;

    bool flushed;  /* the scorer knows that no pair follows */
    bool ended;    /* no frame follows those held */
    bool finished; /* the log is closed */
} VmafHipRung;

/* Starts the backend. Both inputs' first frames must have come: they have the crop and the tags. */
int ff_vmaf_hip_rung_start(VmafHipRung *rung, VmafHip *share_with, int n_rungs);

/* Whether either of its outputs asks for a frame, and whether both are closed. */
bool ff_vmaf_hip_rung_is_wanted(const VmafHipRung *rung);
bool ff_vmaf_hip_rung_is_closed(const VmafHipRung *rung);
void ff_vmaf_hip_rung_end_outputs(const VmafHipRung *rung);

/*
 * After the last frame: whether each open output requests more, and so has had all its frames. If
 * only one does, it gets EOF, since a filter that joins the two may be waiting for that.
 */
bool ff_vmaf_hip_rung_is_drained(const VmafHipRung *rung);

/* Does what the scorer's matching asks for next. Returns 1, or 0 if an input is starved. */
int ff_vmaf_hip_rung_step(VmafHipRung *rung);

/* Sends the oldest held frame on if it is due. Returns 1 if it did. fed: input has just come. */
int ff_vmaf_hip_rung_deliver(VmafHipRung *rung, bool fed);

/* Sends the frames before `end` on now, without their scores. Returns 1 if there were any. */
int ff_vmaf_hip_rung_send_ahead(VmafHipRung *rung, int64_t end);

/* Keeps a frame, if the last one is to be repeated. */
int ff_vmaf_hip_rung_keep_last(VmafHipRung *rung, const AVFrame *frame);

/* Logs the pairs that can still be scored, and marks the log as failed. */
void ff_vmaf_hip_rung_fail(VmafHipRung *rung, const char *cause);

static inline int64_t ff_vmaf_hip_rung_held(const VmafHipRung *rung)
{
    return rung->n_matched - rung->distorted.first;
}

/* Closes the log and prints the scores. Touches no link. */
int ff_vmaf_hip_rung_finish(VmafHipRung *rung, const VmafHipConfig *config);

#endif
