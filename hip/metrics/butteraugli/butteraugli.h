/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Butteraugli: the passes over a picture, as the CPU loops and the kernels get them. */
#ifndef VH_METRICS_BUTTERAUGLI_H
#define VH_METRICS_BUTTERAUGLI_H

#include "metrics/butteraugli/distance.h"

/* Of all the planes of a pass. Rows are whole quads, and what lies past their ends is garbage. */
typedef struct BaSize {
    int width, height, stride;
} BaSize;

typedef struct BaSplitArgs {
    BaSize size;
    const float *in[BA_MOST_INPUTS], *error;
    float *out[BA_MOST_OUTPUTS];
    float taps[BA_MOST_RADIUS + 1];
    /*
     * The cones' blur reflects the picture at its edges. The others see zeros there, and these make
     * up for the weight that is lost.
     */
    const float *column_gains, *row_gains;

    /* The cones only. Unless it is NULL, `halved` gets their inputs at half size, back to back. */
    float white;
    float *halved;
    BaSize halved_size;
} BaSplitArgs;

typedef struct BaDistanceArgs {
    BaSize size;
    const float *gaps; /* BA_LINE_BANDS planes, then the activity, back to back */
    const float *low_error, *detail_error;
    /* The distances at half size: written if `sums` is NULL, else read unless NULL itself. */
    float *halved;
    int halved_stride;
    BaSums *sums;
    const float
        *least;   /* the distances on another background, of which the larger count; or NULL */
    float *terms; /* gets the distances that are summed, or is NULL */
} BaDistanceArgs;

/* The mean of a square of four. An odd size repeats its last column or row. */
VH_INLINE float ba_halved(const float *plane, BaSize size, int x, int y)
{
    const float *above = plane + (ptrdiff_t)2 * y * size.stride;
    const float *below = above + (2 * y + 1 < size.height ? size.stride : 0);
    const int left = 2 * x, right = VH_MIN(left + 1, size.width - 1);
    return 0.25F * (above[left] + above[right] + below[left] + below[right]);
}

/* A block of a split kernel blurs this many columns down, and keeps those that it can blur across.
 */
enum { BA_THREADS = 256, BA_SPAN = 128 };

VH_INLINE BA_CONSTANT int ba_block_margin(BaStage stage)
{
    return VH_ALIGN_UP(ba_shape(stage).radius, 4);
}

VH_INLINE BA_CONSTANT int ba_block_columns(BaStage stage)
{
    return BA_SPAN - 2 * ba_block_margin(stage);
}

enum { BA_BLOCK_ROWS = 16, BA_CONE_BLOCK_ROWS = 8 };

#endif
