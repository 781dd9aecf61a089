/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A rung is one distorted input with its scorer, the frames that await their scores, and its
 * outputs. */
#ifndef AVFILTER_VMAF_HIP_RUNG_H
#define AVFILTER_VMAF_HIP_RUNG_H

#include "vmaf_hip_pair.h"

/* The tags that the user puts in place of the frames' own. Any may be NULL. */
typedef struct VmafHipColourOptions {
    char *both, *distorted, *reference;
} VmafHipColourOptions;

typedef struct VmafHipRung {
    AVFilterContext *ctx;
    int index;
    AVFilterLink *output, *map_output; /* the second may be NULL */
    VmafHipVoice voice;                /* has the scorer */
    char *log_path;

    VmafHipInput distorted;
    VmafHipPairing pairing;
    void *cuda_context; /* whose frames the scorer reads in place, or NULL */

    AVFifo *held;
    int max_held;
    int64_t n_received, n_sent;
    bool first_went_ahead; /* of its scores */

    bool flushed;  /* the scorer knows that no pair follows */
    bool ended;    /* no frame follows those held */
    bool finished; /* the log is closed */
    unsigned tag_doubts;
} VmafHipRung;

/* Creates the scorer. ctx, index and the voice's log_ctx and cause must be set. */
int ff_vmaf_hip_rung_config(VmafHipRung *rung, VmafHipInput *reference, const VmafHipConfig *config,
                            const VmafHipPairRules *rules);
void ff_vmaf_hip_rungs_free(VmafHipRung **rungs, int count);

/* Starts the backend. The first frame of both inputs must have come: it has the crop and the tags.
 */
int ff_vmaf_hip_rung_start(VmafHipRung *rung, const VmafHipColourOptions *colour,
                           void *cuda_context, VmafHip *share_with);

/* Whether either of its outputs asks for a frame, and whether both are closed. */
bool ff_vmaf_hip_rung_is_wanted(const VmafHipRung *rung);
bool ff_vmaf_hip_rung_is_closed(const VmafHipRung *rung);
void ff_vmaf_hip_rung_end_outputs(const VmafHipRung *rung);

/*
 * After the last frame: whether each open output asks for more, and so has had all its frames. One
 * that asks before the other is ended, since a filter that joins the two may be waiting for it.
 */
bool ff_vmaf_hip_rung_drain(const VmafHipRung *rung);

/* Takes one step of the pairing. Returns 1, or 0 if an input is starved. */
int ff_vmaf_hip_rung_step(VmafHipRung *rung);

/* Sends the oldest held frame on if it is due. Returns 1 if it did. fed: input has just come. */
int ff_vmaf_hip_rung_deliver(VmafHipRung *rung, bool fed);

/* Sends the rung's first frame on now, without its scores. Those still reach the log. */
int ff_vmaf_hip_rung_send_ahead(VmafHipRung *rung);

/* Sends on the frames that can still get their scores, and marks the log as failed. */
void ff_vmaf_hip_rung_fail(VmafHipRung *rung, const char *cause);

int ff_vmaf_hip_rung_held(const VmafHipRung *rung);

/* Drops the frames still held, and logs what the inputs have shown. Touches no link. */
int ff_vmaf_hip_rung_stop(VmafHipRung *rung);

/* The same, and then it closes the log and prints the scores. */
int ff_vmaf_hip_rung_finish(VmafHipRung *rung);

#endif /* AVFILTER_VMAF_HIP_RUNG_H */
