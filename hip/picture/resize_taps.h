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
 * The weights lie as vh_resize_weights finds them, and the target is padded to whole groups.
 * Bicubic is Catmull-Rom, Lanczos has three lobes, and the edges are reflected. -ERANGE if the
 * sizes are too far apart.
 */
int vh_resize_taps_make(VhTaps *taps, VhKernelKind kind, VhExtent from, VhExtent to);

double vh_catmull_rom(double distance);

#endif
