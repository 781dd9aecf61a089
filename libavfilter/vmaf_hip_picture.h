/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one place that turns an AVFrame into a frame of the library's. */
#ifndef AVFILTER_VMAF_HIP_PICTURE_H
#define AVFILTER_VMAF_HIP_PICTURE_H

#include <vmafhip.h>

#include "libavutil/buffer.h"
#include "libavutil/frame.h"

#include "vmaf_hip_log.h"
#include "vmaf_hip_profile.h"
#include "vmaf_hip_rgb.h"

/* The data of an AVBufferRef, so that the library can borrow it after it has left the queue. */
typedef struct VmafHipPicture {
    AVFrame *frame;     /* as it came */
    AVFrame *yuv, *rgb; /* what was downloaded or converted; empty if nothing was */
    AVRational time_base;
    double time_shift; /* in seconds */
    VmafHipFormat format;
    int rgb_depth;       /* 0 unless the view has RGB planes */
    bool is_transparent; /* somewhere; its YUV then lies on mid-gray */
    VmafHipFrame view;
    bool is_submitted;
} VmafHipPicture;

/* How the frames of one link are read. */
typedef struct VmafHipReader {
    AVFilterLink *link;
    bool crops;      /* the frames' crop fields count */
    bool holds_many; /* more frames are held than a decoder's fixed pool allows */
    VmafHipTarget target;
    VmafHipRgb rgb;
    bool is_still, sees_colour;
    /* For a still's profile, which its first frame gives. */
    const char *role, *given_tags[2];
    VmafHipProfile profile;
    void *cuda_context;  /* whose frames the scorers read where they are, or NULL */
    VmafHipFormat first; /* of the input's first frame, once that has come */
} VmafHipReader;

/* Takes ownership of the frame. Hardware frames that the scorers cannot read are downloaded. */
int ff_vmaf_hip_picture_read(AVBufferRef **picture, VmafHipReader *reader, AVFrame *frame,
                             VmafHipLogContext *log);

/* The CUcontext of a link's frames, or NULL. */
void *ff_vmaf_hip_cuda_context(AVFilterLink *link);

/* Whether holding on to frames like this one can starve their decoder. */
bool ff_vmaf_hip_is_from_fixed_pool(const AVFrame *frame);

/* Gives a decoder its frame back, once that is downloaded. Its clones then have only properties. */
void ff_vmaf_hip_picture_free_surface(VmafHipPicture *picture);
AVFrame *ff_vmaf_hip_picture_clone(const VmafHipPicture *picture);

/* The depth of the RGB planes that colour metrics are to read, or 0 if they are to read the YUV. */
int ff_vmaf_hip_picture_rgb_depth(const VmafHipPicture *picture, const VmafHipReader *reader,
                                  bool with_alpha);

/* The tags of what they then read, and after those the user's. Free it. */
char *ff_vmaf_hip_describe_colour(const VmafHipPicture *picture, const VmafHipReader *reader,
                                  bool with_alpha);

#endif
