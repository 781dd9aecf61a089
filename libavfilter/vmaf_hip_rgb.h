/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input that is taken as it is: its RGB planes for colour metrics, and YUV for the others. */
#ifndef AVFILTER_VMAF_HIP_RGB_H
#define AVFILTER_VMAF_HIP_RGB_H

#include "vmaf_hip_formats.h"

typedef struct VmafHipConverter {
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
    int format; /* of the frames that it takes */
    int64_t n_converted;
} VmafHipConverter;

typedef struct VmafHipRgb {
    VmafHipConverter yuv, planar;
} VmafHipRgb;

/* Whether the library gets this format's own planes. */
bool ff_vmaf_hip_has_rgb_planes(enum AVPixelFormat pix_fmt);

/* Each fills an empty frame. The planes are RGB, also of gray or YUV. */
int ff_vmaf_hip_rgb_to_yuv(VmafHipRgb *rgb, AVFilterLink *link, const VmafHipTarget *target,
                           const AVFrame *frame, AVFrame *yuv);
int ff_vmaf_hip_rgb_to_planes(VmafHipRgb *rgb, AVFilterLink *link, const AVFrame *frame,
                              bool with_alpha, AVFrame *planes);

void ff_vmaf_hip_rgb_uninit(VmafHipRgb *rgb);

#endif /* AVFILTER_VMAF_HIP_RGB_H */
