/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One plane of a caller's frame, which may be cropped, turned or mirrored without a copy. */
#ifndef VH_PICTURE_SAMPLES_H
#define VH_PICTURE_SAMPLES_H

#include "compute/portable.h"

typedef struct VhSamples {
    uint8_t *data;
    ptrdiff_t step, pitch; /* the bytes to the next sample, and to the next row */
    int width, height;
    int depth, shift; /* as in VmafHipFormat */
} VhSamples;

/* A caller's 16-bit samples may lie at any address on the host. */
#if defined(__HIP__) || defined(__CUDA__)
typedef uint16_t VhLooseWord;
#else
typedef uint16_t VhLooseWord __attribute__((aligned(1), may_alias));
#endif

VH_INLINE int vh_load_word(const uint8_t *at, bool wide)
{
    return wide ? *(const VhLooseWord *)at : *at;
}

VH_INLINE void vh_store_word(uint8_t *at, int word, bool wide)
{
    if (wide)
        *(VhLooseWord *)at = (uint16_t)word;
    else
        *at = (uint8_t)word;
}

VH_INLINE uint8_t *vh_samples_at(const VhSamples *plane, int x, int y)
{
    return plane->data + y * plane->pitch + x * plane->step;
}

/* The block of every kernel that reads such planes: a thread for each result. */
enum { VH_SAMPLES_THREADS_X = 32, VH_SAMPLES_THREADS_Y = 8 };

#endif
