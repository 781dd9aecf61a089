/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work on a still's planar RGB: making it from gray or YUV, and putting it on mid-gray. */
#ifndef AVFILTER_VMAF_HIP_PLANES_H
#define AVFILTER_VMAF_HIP_PLANES_H

#include <stdbool.h>

#include "libavutil/frame.h"
#include "libavutil/pixdesc.h"

/* Red, green and blue are components 0 to 2, in any format. */
enum { VMAF_HIP_ALPHA = 3 };

static inline bool ff_vmaf_hip_has_alpha(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);

    return desc && desc->flags & AV_PIX_FMT_FLAG_ALPHA;
}

static inline bool ff_vmaf_hip_is_gray(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);

    return desc && desc->nb_components < 3 &&
           !(desc->flags & (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_HWACCEL));
}

static inline int ff_vmaf_hip_depth_of(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->comp[0].depth;
}

/* Planar RGB of at least this depth, or of 16 bits. */
enum AVPixelFormat ff_vmaf_hip_planes_format(int depth, bool with_alpha);

/* Fills an empty frame with planes of the size and the properties of `model`. */
int ff_vmaf_hip_planes_alloc(AVFrame *planes, const AVFrame *model, int depth, bool with_alpha);

/* A row of one component, of any format that has whole numbers and no palette; and of planes. */
void ff_vmaf_hip_read_row(uint16_t *row, const AVFrame *frame, int component, int y);
void ff_vmaf_hip_write_row(const uint16_t *row, AVFrame *planes, int component, int y);

/* Copies the alpha of a frame of the same size, at the planes' depth. Without any, it is opaque. */
void ff_vmaf_hip_planes_take_alpha(AVFrame *planes, const AVFrame *frame, uint16_t *row);

/* From gray or 4:4:4, into an empty frame. Gray of the full range keeps its samples. */
int ff_vmaf_hip_planes_from_yuv(AVFrame *planes, const AVFrame *yuv, bool with_alpha);

bool ff_vmaf_hip_planes_are_opaque(const AVFrame *planes);

/*
 * Fills the empty frame `flat` with the picture on mid-gray. The planes' own colours become
 * straight, and gray where they are hidden, so that scaling cannot bring those to light.
 */
int ff_vmaf_hip_planes_flatten(AVFrame *planes, AVFrame *flat);

#endif /* AVFILTER_VMAF_HIP_PLANES_H */
