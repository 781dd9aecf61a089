/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The weights with which one axis of a picture is scaled. They are those of FFmpeg's swscale with
 * accurate_rnd and bitexact, whose every rounding shows in the scores.
 */
#ifndef VH_PICTURE_TAPS_H
#define VH_PICTURE_TAPS_H

#include "base/message.h"

typedef enum VhKernelKind { VH_NO_SCALING, VH_BICUBIC, VH_BILINEAR, VH_LANCZOS } VhKernelKind;

typedef struct VhKernel {
    VhKernelKind kind;
    int lobes; /* how many source samples it reaches either way, when enlarging */
    char name[16];
} VhKernel;

/* NULL and "" mean "off". */
int vh_kernel_parse(VhKernel *kernel, const char *word, const VmafHipMessages *messages);

/* For what must be scaled even with scaling off. */
static inline const VhKernel *vh_kernel_or_bicubic(const VhKernel *kernel)
{
    static const VhKernel bicubic = {VH_BICUBIC, 2, "bicubic"};
    return kernel->kind == VH_NO_SCALING ? &bicubic : kernel;
}

/* Target sample i is the sum over k of weights[i * count + k] * source[first[i] + k]. */
typedef struct VhTaps {
    int count;
    int32_t *first; /* never falls. The caller frees it, and the weights with it. */
    int16_t *weights;
    size_t size; /* of both */
} VhTaps;

enum { VH_TAPS_GROUP = 8 };

/*
 * A sample's weights add up to 2^bits. `count` is a multiple of `step`, for which taps of weight 0
 * may lie up to step - 1 samples past the source's end. The target is padded to whole groups.
 * -ERANGE if the sizes are too far apart.
 */
int vh_taps_make(VhTaps *taps, const VhKernel *kernel, int from, int to, int bits, int step);

#endif
