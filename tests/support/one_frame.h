/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One metric on one pair of pictures, for tests that draw their own. */
#ifndef TESTS_SUPPORT_ONE_FRAME_H
#define TESTS_SUPPORT_ONE_FRAME_H

#include "support/pictures.h"

typedef struct OneFrame {
    const VhMetric *metric;
    const char *switches[2]; /* boolean options to turn on */
    VhGeometry geometry;
    /* Picture 0 is the reference. NULL: all samples are 0. */
    uint16_t (*draw)(const void *context, int picture, int plane, int x, int y);
    const void *context;
} OneFrame;

typedef struct Outputs {
    double at[VH_MAX_OUTPUTS];
} Outputs;

/* The HIP backend is the mock runtime. A failure fails the running test, and gives zeros. */
Outputs score_one_frame(const OneFrame *frame, VmafHipBackend backend);

#endif
