/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernel harness runs each metric on every backend, and compares it with a plain C version.
 * tests/kernel/metrics/NAME.c defines `const PlainC plain_c_NAME`, and the build lists it.
 */
#ifndef TESTS_KERNEL_HARNESS_H
#define TESTS_KERNEL_HARNESS_H

#include "metrics/metric.h"

/* Packed rows of 16-bit samples at any depth: sample (x, y) is data[y * stride + x]. */
typedef struct PlainPlane {
    const uint16_t *data;
    int width, height, stride;
} PlainPlane;

typedef struct PlainFrame {
    PlainPlane reference[3], distorted[3];
} PlainFrame;

typedef struct PlainClip {
    VhGeometry geometry;
    int n_frames;
    const PlainFrame *frames;
    const char *options; /* one of PlainC.options */
} PlainClip;

/* The value that the clip's options give `name` (true is 1), else `initial`. */
double clip_option(const PlainClip *clip, const char *name, double initial);

typedef struct PlainC {
    const char *metric;
    const char *const *options;    /* sets to try, as "a=1:b=true", then NULL; "" comes first */
    int n_frames;                  /* in a clip; 0 means 1 */
    double frame_rate;             /* of a clip; 0 means that it is not known */
    int large_width, large_height; /* of the large clip; 0 means 1920x1080 */
    /*
     * Allowed between this version and the CPU backend, times max(1, |score|). Backends must agree
     * exactly.
     */
    double tolerance;
    /* Whether the metric takes this clip, whose frames are not yet there. NULL: it takes all. */
    bool (*takes)(const PlainClip *clip);
    /* Writes one frame's outputs in the metric's order, and returns how many. */
    int (*score)(const PlainClip *clip, int frame, double *outputs);
    double other_frame_rate; /* unless 0, every second clip has this one */
} PlainC;

#endif
