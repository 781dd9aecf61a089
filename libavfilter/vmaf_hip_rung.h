/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A rung is one distorted input with its scorer, the frames that await their scores, and its
 * output. */
#ifndef AVFILTER_VMAF_HIP_RUNG_H
#define AVFILTER_VMAF_HIP_RUNG_H

#include "vmaf_hip_pair.h"

typedef struct VmafHipRung {
    AVFilterContext *ctx;
    int index;
    char label[24]; /* tells the messages of a ladder's rungs apart */
    char *log_path;

    VmafHipInput distorted;
    VmafHipPairing pairing;
    VmafHip *scorer;
    void *cuda_context; /* whose frames the scorer reads in place, or NULL */

    AVFifo *held;
    int max_held;
    int64_t n_received;

    bool flushed;  /* the scorer knows that no pair follows */
    bool ended;    /* no frame follows those held */
    bool finished; /* the log is closed */
    bool warned_range;
} VmafHipRung;

/* Checks the input against the reference, and creates the scorer. ctx and index must be set. */
int ff_vmaf_hip_rung_config(VmafHipRung *rung, VmafHipInput *reference, const VmafHipConfig *config,
                            const VmafHipPairRules *rules);
void ff_vmaf_hip_rung_uninit(VmafHipRung *rung);

/* Starts the backend. The first frame of both inputs must have come: only frames show HDR. */
int ff_vmaf_hip_rung_start(VmafHipRung *rung, void *cuda_context, VmafHip *share_with);

/* Takes one step of the pairing. Returns 1, or 0 if an input is starved. */
int ff_vmaf_hip_rung_step(VmafHipRung *rung);

/* Sends the oldest held frame on if it is due. Returns 1 if it did. fed: input has just come. */
int ff_vmaf_hip_rung_deliver(VmafHipRung *rung, bool fed);

/* Sends on the frames that can still get their scores, and marks the log as failed. */
void ff_vmaf_hip_rung_fail(VmafHipRung *rung, int error);

int ff_vmaf_hip_rung_held(const VmafHipRung *rung);

/* Closes the log and prints the scores. Frames still held are dropped. Touches no link. */
int ff_vmaf_hip_rung_finish(VmafHipRung *rung);

#endif /* AVFILTER_VMAF_HIP_RUNG_H */
