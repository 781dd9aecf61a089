/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small pictures of floats, in which matching looks for crops and turns. */
#ifndef VH_MATCH_IMAGE_H
#define VH_MATCH_IMAGE_H

#include "match/pixels.h"
#include "match/signature.h"

/* In steps of 8 bits. Without memory it has no samples and no size. */
typedef struct VhImage {
    int width, height;
    float *at;
} VhImage;

/* A part of a picture, in shares of its width [0] and of its height [1]. */
typedef struct VhArea {
    double from[2], to[2];
} VhArea;

#define VH_WHOLE_AREA ((VhArea){{0, 0}, {1, 1}})

/* Where the turned distorted picture lies in the reference: at scale * u + offset, in shares. */
typedef struct VhPlacement {
    int turn;
    double scale[2], offset[2];
} VhPlacement;

#define VH_PLAIN_PLACEMENT ((VhPlacement){.scale = {1, 1}})

/* The brightest that a black bar may be. */
#define VH_BLACK 24

static inline float *vh_image_row(const VhImage *image, int y)
{
    return image->at + (ptrdiff_t)y * image->width;
}

VhImage vh_image_alloc(VhPixels *pixels, int width, int height);
VhImage vh_image_of_plane(VhPixels *pixels, const VhView *view, const VhSamples *plane,
                          VhGridShape shape);
VhImage vh_image_of_signature(VhPixels *pixels, const VhSignature *signature, int turn);

/* By the mean of what each new sample covers. */
VhImage vh_image_resized(VhPixels *pixels, const VhImage *image, VhArea area, int width,
                         int height);

void vh_image_blur(VhImage *image);

/* What lies within any black bars. */
VhArea vh_image_lit_area(const VhImage *image);

void vh_image_free(VhImage *image);

#endif
