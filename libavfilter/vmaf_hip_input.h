/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One input: its waiting frames, by number, and their pixels as the library wants them. */
#ifndef AVFILTER_VMAF_HIP_INPUT_H
#define AVFILTER_VMAF_HIP_INPUT_H

#include <vmafhip.h>

#include "libavutil/fifo.h"

#include "avfilter.h"
#include "vmaf_hip_rgb.h"
#include "vmaf_hip_voice.h"

typedef struct VmafHipInput {
    AVFilterLink *link; /* may be gone by the time of uninit */
    VmafHipVoice *voice;
    AVFifo *queue;
    int64_t first; /* the number of the oldest frame in the queue */
    int64_t end_pts;
    bool ended;
    bool starved; /* a frame was needed that has not come yet */

    int64_t first_damaged; /* the first frame that a decoder flagged, or -1 */

    VmafHipFormat format;         /* its size is the first frame's, less that frame's crop */
    bool crops;                   /* the frames' crop fields count */
    enum AVPixelFormat sw_format; /* with a target, that one's */
    enum AVColorSpace colorspace; /* likewise */

    VmafHipTarget target; /* set by the caller before config */
    VmafHipRgb rgb;
    int rgb_depth; /* from the first frame on; 0 unless it is RGB */

    AVBufferRef *device; /* of hardware frames: keeps their context alive as long as we are */
    void *cuda_context, *cuda_stream;
    AVFrame *download;
    uint64_t download_id;
} VmafHipInput;

int ff_vmaf_hip_input_config(VmafHipInput *in, AVFilterLink *link, VmafHipVoice *voice);
void ff_vmaf_hip_input_uninit(VmafHipInput *in);

/* Moves what has arrived on the link to the queue. Returns 1 if a frame or the end had. */
int ff_vmaf_hip_input_pull(VmafHipInput *in);

/* Takes no more frames, and drops those that wait. */
void ff_vmaf_hip_input_close(VmafHipInput *in);

int ff_vmaf_hip_input_queued(const VmafHipInput *in);

/* A frame that stays in the queue, or NULL if it is not there. */
AVFrame *ff_vmaf_hip_input_peek(const VmafHipInput *in, int64_t number);

/* Whether a frame is still to come. If so, the input is marked as starved. */
bool ff_vmaf_hip_input_awaits(VmafHipInput *in, int64_t number);

/* Takes the oldest frame out of the queue, which must not be empty. */
AVFrame *ff_vmaf_hip_input_take(VmafHipInput *in);

void ff_vmaf_hip_input_drop_before(VmafHipInput *in, int64_t number);

/* Whether holding on to frames like this one can starve their decoder. */
bool ff_vmaf_hip_is_from_fixed_pool(const AVFrame *frame);

/*
 * Describes a frame's pixels. Hardware frames stay where they are if they belong to cuda_context,
 * and are otherwise downloaded, once for each non-zero id, to memory that lasts until the next
 * call.
 */
int ff_vmaf_hip_input_pixels(VmafHipInput *in, const AVFrame *frame, uint64_t id,
                             const void *cuda_context, VmafHipFrame *pixels);

/* The frame whose pixels were last described, with the tags that its YUV has. */
const AVFrame *ff_vmaf_hip_input_as_yuv(const VmafHipInput *in, const AVFrame *frame);

#endif /* AVFILTER_VMAF_HIP_INPUT_H */
