/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernel harness runs each metric on every backend, and compares it with a plain twin.
 * tests/kernel/metrics/NAME.c defines `const Twin twin_NAME`, and the build lists it.
 */
#ifndef TESTS_KERNEL_HARNESS_H
#define TESTS_KERNEL_HARNESS_H

#include "metrics/metric.h"

/* Packed rows of 16-bit samples at any depth: sample (x, y) is data[y * stride + x]. */
typedef struct TwinPlane {
    const uint16_t *data;
    int width, height, stride;
} TwinPlane;

typedef struct TwinFrame {
    TwinPlane reference[3], distorted[3];
} TwinFrame;

typedef struct TwinClip {
    VhGeometry geometry;
    int n_frames;
    const TwinFrame *frames;
    const char *options; /* one of Twin.options */
} TwinClip;

/* The value that the clip's options give `name` (true is 1), else `initial`. */
double twin_option(const TwinClip *clip, const char *name, double initial);

typedef struct Twin {
    const char *metric;
    const char *const *options;    /* sets to try, as "a=1:b=true", then NULL; "" comes first */
    int n_frames;                  /* in a clip; 0 means 1 */
    double frame_rate;             /* of a clip; 0 means that it is not known */
    int large_width, large_height; /* of the large clip; 0 means 1920x1080 */
    /* Allowed between the twin and the CPU, times max(1, |twin|). Backends must agree exactly. */
    double tolerance;
    /* Whether the metric takes this clip, whose frames are not yet there. NULL: it takes all. */
    bool (*takes)(const TwinClip *clip);
    /* Writes one frame's outputs in the metric's order, and returns how many. */
    int (*score)(const TwinClip *clip, int frame, double *outputs);
    double other_frame_rate; /* unless 0, every second clip has this one */
} Twin;

#endif
