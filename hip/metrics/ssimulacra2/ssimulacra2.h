/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SSIMULACRA2: what the CPU loops and the kernels share. A plane is one channel of one scale. */
#ifndef VH_METRICS_SSIMULACRA2_H
#define VH_METRICS_SSIMULACRA2_H

#include "metrics/ssimulacra2/blur.h"

enum { S2_SCALES = 6, S2_PLANES = 3 * S2_SCALES };

/* What is blurred. A plane whose structure has no weight needs only the first two. */
enum { S2_REFERENCE, S2_DISTORTED, S2_REFERENCE_2, S2_DISTORTED_2, S2_PRODUCT, S2_BLURS };

/* A pixel's errors. Their sums are followed by those of their fourth powers. */
enum { S2_STRUCTURE, S2_RINGING, S2_SMOOTHING, S2_ERRORS };
enum { S2_SUMS = 2 * S2_ERRORS };

/*
 * The order of the sums: a column adds each fourth row into one float, from the top. Then these
 * four are added in pairs, and the columns of a strip as vh_group_sum does.
 */
enum { S2_PHASES = 4, S2_STRIP = 32 };

/* Offsets count floats of the scratch memory, but for `sums`, which are the results. */
typedef struct S2Plane {
    int width, height, stride;
    int n_blurs;                 /* 0 if nothing in it has weight */
    size_t reference, distorted; /* of the XYB samples */
    size_t memories;             /* GPU only; see s2_memories_a_strip */
    size_t sums;                 /* S2_SUMS for each strip */

    bool is_mapped;
    size_t layer; /* its offset in the map's terms */
    float map_weights[S2_ERRORS];
} S2Plane;

/* One scale's step from light to XYB and to the next scale's light, for one side. */
typedef struct S2Shrink {
    const float *light; /* like the others, three channels that follow each other */
    float *xyb, *smaller;
    int width, height, stride;
    int light_stride, smaller_stride; /* the latter is 0 at the last scale */
} S2Shrink;

typedef struct S2Args {
    const S2Plane *planes;
    float *scratch, *results;
    float *terms; /* or NULL */
} S2Args;

enum { S2_SHRINK_THREADS_X = 32, S2_SHRINK_THREADS_Y = 4 };

/* A GPU block takes tiles of a strip's width and this height, with a group for each blur. */
enum { S2_BAND = 32, S2_THREADS = S2_BLURS * S2_BAND };

/* The blur down reads beyond the last row. */
VH_INLINE int s2_bands(int height)
{
    return VH_DIV_UP(height + S2_AHEAD, S2_BAND);
}

/* Where it enters a strip, the blur across has an S2Memory for each row and blur. */
enum { S2_MEMORY_FLOATS = 2 * S2_RESONATORS };
VH_INLINE int s2_memories_a_strip(int height, int n_blurs)
{
    return s2_bands(height) * n_blurs * S2_MEMORY_FLOATS * S2_BAND;
}

VH_INLINE S2Floats s2_blur_input(int blur, S2Floats reference, S2Floats distorted)
{
    const S2Floats first = blur == S2_DISTORTED || blur == S2_DISTORTED_2 ? distorted : reference;
    if (blur < S2_REFERENCE_2)
        return first;
    return first * (blur == S2_PRODUCT ? distorted : first);
}

/* 1 - SSIM, where the means' term has no denominator. */
VH_INLINE S2Floats s2_structure_error(const S2Floats blurred[S2_BLURS])
{
    const S2Floats a = blurred[S2_REFERENCE], b = blurred[S2_DISTORTED];
    const S2Floats shared = 2 * (blurred[S2_PRODUCT] - a * b) + 0.0009F;
    const S2Floats own =
        (blurred[S2_REFERENCE_2] - a * a) + (blurred[S2_DISTORTED_2] - b * b) + 0.0009F;
    return s2_positive_part(1 - (1 - (a - b) * (a - b)) * shared / own);
}

VH_INLINE void s2_add_error(S2Floats sums[S2_SUMS], int kind, S2Floats error)
{
    const S2Floats square = error * error;
    sums[kind] += error;
    sums[S2_ERRORS + kind] += square * square;
}

/* Adds a pixel's three errors to the sums, and returns its term of the map. */
VH_INLINE S2Floats s2_add_pixel(S2Floats sums[S2_SUMS], S2Floats reference, S2Floats distorted,
                                const S2Floats blurred[S2_BLURS], int n_blurs,
                                const float map_weights[S2_ERRORS])
{
    S2Floats structure = s2_splat(0);
    if (n_blurs == S2_BLURS) {
        structure = s2_structure_error(blurred);
        s2_add_error(sums, S2_STRUCTURE, structure);
    }
    const S2Floats edge_before = __builtin_elementwise_abs(reference - blurred[S2_REFERENCE]);
    const S2Floats edge_after = __builtin_elementwise_abs(distorted - blurred[S2_DISTORTED]);
    const S2Floats growth = (edge_after - edge_before) / (1 + edge_before);
    const S2Floats ringing = s2_positive_part(growth), smoothing = s2_positive_part(-growth);
    s2_add_error(sums, S2_RINGING, ringing);
    s2_add_error(sums, S2_SMOOTHING, smoothing);
    return map_weights[S2_STRUCTURE] * structure + map_weights[S2_RINGING] * ringing +
           map_weights[S2_SMOOTHING] * smoothing;
}

#endif
