/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A few generated frames that give every metric something to measure. */
#ifndef VH_TOOLS_DOCTOR_CLIP_H
#define VH_TOOLS_DOCTOR_CLIP_H

#include "compute/job.h"

/* Enough for motion to look two frames back. */
enum { CLIP_FRAMES = 3 };

typedef struct ClipFormat {
    VmafHipFormat samples; /* planar */
    double frame_rate;
    VhCurve curve; /* PQ and HLG come with BT.2020's colours */
} ClipFormat;

typedef struct Clip {
    VmafHipFormat format;
    VhGeometry geometry;
    VmafHipFrame distorted[CLIP_FRAMES], reference[CLIP_FRAMES];
    void *memory; /* the caller frees it */
} Clip;

/* The samples are the same on every machine. -ENOMEM comes with no message. */
int clip_generate(Clip *clip, const ClipFormat *format);

#endif
