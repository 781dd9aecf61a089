/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One input's queue of pictures, by frame number. It outlives its link if the graph is rebuilt. */
#ifndef AVFILTER_VMAF_HIP_INPUT_H
#define AVFILTER_VMAF_HIP_INPUT_H

#include "libavutil/fifo.h"

#include "vmaf_hip_picture.h"
#include "vmaf_hip_session.h"

typedef struct VmafHipInput {
    VmafHipLogContext *log;
    VmafHipReader reader;
    enum AVPixelFormat first_format; /* of the first link */
    AVBufferRef *device;             /* of the first hardware frames: keeps their context alive */
    VmafHipSource source;
    char name[32]; /* the host program's name for its stream, or "" */

    struct VmafHipInput *copy; /* gets the same frames, and converts them differently; or NULL */
    uint64_t first_id;

    AVFifo *queue;
    int64_t first; /* the number of the oldest picture in the queue */
    int64_t end_pts;
    bool ended;
    bool starved;          /* a frame was needed that has not come yet */
    int64_t first_damaged; /* the first frame that a decoder flagged, or -1 */

    /* In seconds. In a new graph, filters such as setpts count from 0 again. */
    bool is_on_new_link;
    double last_time, last_step, time_shift;
} VmafHipInput;

/* `log` is set, and all else starts as zeros. `host` may be NULL. */
int ff_vmaf_hip_input_bind(VmafHipInput *in, AVFilterLink *link, const VmafHipTarget *target,
                           const AVVmafHipHost *host);
void ff_vmaf_hip_input_uninit(VmafHipInput *in);

/* Moves new frames from the link to the queue. Returns 1 if a frame or EOF had arrived. */
int ff_vmaf_hip_input_pull(VmafHipInput *in);

/* Takes ownership of a frame, as if it had come on the link. */
int ff_vmaf_hip_input_add(VmafHipInput *in, AVFrame *frame);

/* Whether it or a copy awaits a frame. */
bool ff_vmaf_hip_input_is_starved(const VmafHipInput *in);

/* Takes no more frames, and drops those that wait. */
void ff_vmaf_hip_input_close(VmafHipInput *in);

/* The number after the newest picture's. */
int64_t ff_vmaf_hip_input_end(const VmafHipInput *in);

/* A picture that stays in the queue, and its buffer. NULL if it is not there. */
VmafHipPicture *ff_vmaf_hip_input_peek(const VmafHipInput *in, int64_t number);
AVBufferRef *ff_vmaf_hip_input_buffer(const VmafHipInput *in, int64_t number);

/* Whether a frame is still to come. If so, the input is marked as starved. */
bool ff_vmaf_hip_input_awaits(VmafHipInput *in, int64_t number);

/* The same for its first frame, and for the second if the next call depends on whether there is
 * one. */
bool ff_vmaf_hip_input_awaits_start(VmafHipInput *in);

/* At the start: whether it has alpha for colour metrics, and is more than one opaque picture. */
bool ff_vmaf_hip_input_needs_alpha(const VmafHipInput *in);

void ff_vmaf_hip_input_drop_before(VmafHipInput *in, int64_t number);

/* In seconds, after rounding to `time_base`. NaN if it has none. */
double ff_vmaf_hip_picture_time(const VmafHipPicture *picture, AVRational time_base);

#endif
