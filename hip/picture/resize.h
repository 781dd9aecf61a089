/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One pass of zimg's integer resizing, across or down: what the CPU loop and the kernels share.
 * Each pass rounds to whole samples, which shows in the scores of the HDR models.
 */
#ifndef VH_PICTURE_RESIZE_H
#define VH_PICTURE_RESIZE_H

#include "picture/scale.h"

enum { VH_RESIZE_BITS = 14, VH_RESIZE_GROUP = 16 };

/*
 * Target sample i has an even number of weights, for the source's samples from first[i] on. The
 * last may be a 0 that lies past the source's end. This gives the place of weights k and k + 1, for
 * an even k: the pairs of a group of samples lie side by side.
 */
VH_INLINE const int16_t *vh_resize_weights(const int16_t *weights, int taps, int i, int k)
{
    const int lane = i & (VH_RESIZE_GROUP - 1);
    return weights + ((i - lane) * taps + k * VH_RESIZE_GROUP + 2 * lane);
}

/* Of luma, or of both chroma planes. The target's samples are always words. */
typedef struct VhResizePass {
    VhPlane from;
    uint16_t *to;
    ptrdiff_t from_step, to_step; /* the bytes to the second plane */
    int n_planes;
    int columns, rows, stride; /* of the target */
    VhAxis axis;
    int longest_step; /* from one `first` to the next */
    bool wide;
    int shift_down, bias, peak, shift_up;
} VhResizePass;

VH_INLINE uint16_t vh_resized_sample(const VhResizePass *pass, int32_t sum)
{
    const int rounded = (sum + (1 << (pass->shift_down - 1))) >> pass->shift_down;
    return (uint16_t)(vh_clamp(rounded + pass->bias, 0, pass->peak) << pass->shift_up);
}

VH_INLINE const void *vh_resize_source(const VhResizePass *pass, int plane, int y, bool wide)
{
    return (const uint8_t *)vh_row(pass->from, y, wide) + plane * pass->from_step;
}

VH_INLINE uint16_t *vh_resize_target(const VhResizePass *pass, int plane, int y)
{
    return (uint16_t *)((uint8_t *)pass->to + plane * pass->to_step) + (ptrdiff_t)y * pass->stride;
}

/* A thread makes a column of samples when it resizes across, and a piece of a row when down. */
enum { VH_RESIZE_COLUMN = 4, VH_RESIZE_PIECE = 8 };

#endif
