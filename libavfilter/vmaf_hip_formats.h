/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pixel formats that are read directly, and a negotiation that adds no hidden conversion. */
#ifndef AVFILTER_VMAF_HIP_FORMATS_H
#define AVFILTER_VMAF_HIP_FORMATS_H

#include <vmafhip.h>

#include "avfilter.h"

#define VMAF_HIP_MAX_RUNGS 256

/* Fills in all but the size. Returns false if the library cannot read pix_fmt as it is. */
bool ff_vmaf_hip_describe_format(enum AVPixelFormat pix_fmt, VmafHipFormat *format);

/* A planar format with this chroma layout and at least `depth` bits. */
enum AVPixelFormat ff_vmaf_hip_planar_format(VmafHipChroma layout, int depth);

/* The YUV format that an RGB input would have been converted to, were it not taken as RGB. */
typedef struct VmafHipTarget {
    bool is_set;
    enum AVPixelFormat format;
    enum AVColorSpace colorspace;
    enum AVColorRange range;
    bool counts_alpha; /* and the input has some, also if it is gray or YUV */
} VmafHipTarget;

bool ff_vmaf_hip_same_target(const VmafHipTarget *a, const VmafHipTarget *b);

typedef struct VmafHipNegotiation {
    bool match_chroma;     /* convert an input whose chroma layout differs; for two inputs only */
    bool chroma_converted; /* set if that was needed */
    bool libvmaf_would_dither; /* set if libvmaf's own filter would cut an input's bit depth */
    /* Set for each rung whose reference would be converted differently in a run of its own. */
    bool differs_alone[VMAF_HIP_MAX_RUNGS];
    bool sees_colour; /* take RGB as it is, and set its target */
    VmafHipTarget targets[VMAF_HIP_MAX_RUNGS + 1];
    /* Set for each rung that needs other YUV from an RGB reference than the first rung does. */
    VmafHipTarget own_targets[VMAF_HIP_MAX_RUNGS];
    /* In a rebuilt graph: each input's format at the start. */
    bool has_earlier;
    enum AVPixelFormat earlier[VMAF_HIP_MAX_RUNGS + 1];
    bool postponed;
} VmafHipNegotiation;

/* The last input is the reference. Every other one shares its lists with its output. */
int ff_vmaf_hip_query_formats(const AVFilterContext *ctx, VmafHipNegotiation *negotiation,
                              AVFilterFormatsConfig **cfg_in, AVFilterFormatsConfig **cfg_out);

#endif /* AVFILTER_VMAF_HIP_FORMATS_H */
