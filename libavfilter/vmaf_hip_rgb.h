/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An RGB input that is taken as it is, for colour metrics: its planes, and YUV for the others. */
#ifndef AVFILTER_VMAF_HIP_RGB_H
#define AVFILTER_VMAF_HIP_RGB_H

#include "vmaf_hip_formats.h"

typedef struct VmafHipConverter {
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
} VmafHipConverter;

typedef struct VmafHipRgb {
    VmafHipConverter yuv, planar;
    int64_t n_converted;
} VmafHipRgb;

/* The planar format in which the library gets this RGB. AV_PIX_FMT_NONE if it is not RGB. */
enum AVPixelFormat ff_vmaf_hip_planar_rgb(enum AVPixelFormat pix_fmt);

/* Fills the empty frame `yuv`, and for RGB also `planar`. */
int ff_vmaf_hip_rgb_convert(VmafHipRgb *rgb, AVFilterLink *link, const VmafHipTarget *target,
                            const AVFrame *frame, AVFrame *yuv, AVFrame *planar);

void ff_vmaf_hip_rgb_uninit(VmafHipRgb *rgb);

#endif /* AVFILTER_VMAF_HIP_RGB_H */
