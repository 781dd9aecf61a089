/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weights with which zimg resizes one axis. */
#ifndef VH_PICTURE_RESIZE_TAPS_H
#define VH_PICTURE_RESIZE_TAPS_H

#include "picture/taps.h"

/* Where a picture lies on one axis of a plane, in that plane's samples. */
typedef struct VhExtent {
    int size;
    double start, length;
} VhExtent;

/*
 * As vh_taps_make, with VH_RESIZE_BITS. Bicubic is Catmull-Rom, Lanczos has three lobes, and the
 * edges are reflected.
 */
int vh_resize_taps_make(VhTaps *taps, VhKernelKind kind, VhExtent from, VhExtent to, int step);

#endif
