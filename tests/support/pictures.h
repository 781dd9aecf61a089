/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded test clips, and their frames in any form that a caller can pass. */
#ifndef TESTS_SUPPORT_PICTURES_H
#define TESTS_SUPPORT_PICTURES_H

#include "kernel/harness.h"

typedef enum Pattern {
    PATTERN_SCENE,    /* moving shapes and texture, lightly damaged */
    PATTERN_NOISE,    /* two unrelated noises */
    PATTERN_BANDS,    /* a dark gradient, coarsely quantised */
    PATTERN_EXTREMES, /* only black and white */
    PATTERN_OPPOSITE, /* white against black */
    PATTERN_IDENTICAL,
    PATTERN_SHARPENED, /* more contrast than the reference */
    N_PATTERNS,
} Pattern;

extern const char *const pattern_names[N_PATTERNS];

/* These abort when memory is short. */
PlainClip make_clip(VhGeometry geometry, int n_frames, Pattern pattern, uint64_t seed);
void free_clip(PlainClip *clip);

/* Each plane has an allocation of its own that ends with its last sample. */
typedef struct PackedFrame {
    VmafHipFrame frame;
    uint8_t *memory[3];
    size_t size[3];
} PackedFrame;

typedef struct Padding {
    int before_plane, after_row; /* bytes of garbage */
    bool upside_down;
} Padding;

/* A format shallower than the clip drops the low bits. */
PackedFrame pack_frame(const PlainPlane planes[3], int depth, const VmafHipFormat *format,
                       Padding padding);
/* Overwrites the samples first, as a frame pool's next user would. */
void free_frame(PackedFrame *packed);

VmafHipFormat planar_format(const VhGeometry *geometry);

#endif
