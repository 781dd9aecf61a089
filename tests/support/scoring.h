/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the public scorer over a generated clip, on the CPU. */
#ifndef TESTS_SUPPORT_SCORING_H
#define TESTS_SUPPORT_SCORING_H

#include "vmafhip.h"

/* A pair depends only on the seed and its frame number. Zeros mean 48x40 at 8 bits. */
typedef struct TestClip {
    int width, height, depth;
    VmafHipChroma chroma;
    int end; /* the frame before which the input ends */
    uint64_t seed;
    int flawless_every; /* these frames equal their reference */
    bool hdr;
} TestClip;

/* Frame n is at n / 25 seconds. */
#define TEST_CLIP_RATE 25.0

VmafHipInputs clip_inputs(const TestClip *clip, const char *log_path);

/* Create and start, with the messages captured. *scorer needs destroying in any case. */
int start_scorer(VmafHip **scorer, VmafHipConfig config, const VmafHipInputs *inputs);

int submit_clip_frame(VmafHip *scorer, const TestClip *clip, int64_t frame);

/* From create to destroy, with the input starting at config.first_frame. */
int score_clip(VmafHipConfig config, const TestClip *clip, const char *log_path);

/*
 * The text of a model that needs no embedded file: 100 * adm2 - motion2, clipped to 0..100. Its
 * transform adds 1.
 */
extern const char simple_model[];

#endif
