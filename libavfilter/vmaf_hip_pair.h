/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finds each distorted frame's reference frame. FFFrameSync cannot: it serves one output only, and
 * with ts_sync_mode=nearest it loses the first or the last frame to rounded timestamps.
 */
#ifndef AVFILTER_VMAF_HIP_PAIR_H
#define AVFILTER_VMAF_HIP_PAIR_H

#include "framesync.h"
#include "vmaf_hip_input.h"

typedef struct VmafHipPairRules {
    bool by_index, by_content;
    bool nearest; /* else the last reference frame that is not later */
    enum EOFAction eof_action;
    int64_t max_pairs; /* the output ends after these, unless 0 */
    /* The numbers that each input's first frame has in the title. */
    int64_t first_distorted, first_reference;
} VmafHipPairRules;

typedef struct VmafHipPairing {
    VmafHipPairRules rules;
    VmafHipInput *distorted, *reference;

    int64_t cursor; /* the reference frame under consideration; no earlier one is needed again */
    bool cursor_used;
    int64_t n_shown[2];  /* by content: the distorted and the reference frames that were shown */
    int64_t last_paired; /* the reference frame of the last pair */
    int64_t to_skip;     /* distorted frames that alignment leaves without a partner */
    AVFrame *last_frame; /* a copy of the last distorted frame, if it may have to be repeated */

    /* Both inputs' times are compared in one time base. */
    AVRational time_base;
    int64_t shift;                          /* added to the reference's times */
    int64_t last_time;                      /* of the last distorted frame */
    int64_t first_gap;                      /* between the two frames of the first pair */
    int64_t distorted_step, reference_step; /* the latest distance between frames, or 0 */
    int64_t end_pts;                        /* of the output, once it has ended */

    int64_t n_pairs, n_unscored, n_beyond_reference, n_beyond_distorted;
    bool exhausted; /* no pair follows, though frames may still pass */
    bool reference_is_longer, reference_is_shorter;
    bool warned_start, warned_timing;
} VmafHipPairing;

typedef enum VmafHipPairStep {
    PAIR_STARVED, /* an input has been marked as starved */
    PAIR_MOVED,   /* the cursor has moved on by one frame */
    PAIR_SCORE,   /* score the frame against the reference frame at the cursor */
    PAIR_PASS,    /* the frame has no partner */
    PAIR_END,
} VmafHipPairStep;

void ff_vmaf_hip_pair_init(VmafHipPairing *p, const VmafHipPairRules *rules,
                           VmafHipInput *distorted, VmafHipInput *reference);
void ff_vmaf_hip_pair_uninit(VmafHipPairing *p);

/* Before the first step: makes distorted frame n meet reference frame n + offset. */
void ff_vmaf_hip_pair_set_offset(VmafHipPairing *p, int offset);

/* Returns a VmafHipPairStep or an error. With PAIR_SCORE and PAIR_PASS, the caller owns *frame. */
int ff_vmaf_hip_pair_step(VmafHipPairing *p, AVFrame **frame);

/* Says what became of the frames that had no partner. */
void ff_vmaf_hip_pair_warn_of_leftovers(const VmafHipPairing *p);

#endif /* AVFILTER_VMAF_HIP_PAIR_H */
