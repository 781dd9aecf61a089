/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an input's samples mean. Zeros are those of HD video. */
#ifndef VH_COMPUTE_COLOUR_H
#define VH_COMPUTE_COLOUR_H

#include "compute/portable.h"

typedef enum VhMatrix {
    VH_MATRIX_709,
    VH_MATRIX_601,
    VH_MATRIX_2020,
    VH_MATRIX_240M,
    VH_MATRIX_FCC,
    VH_MATRIX_RGB,
    VH_MATRIX_ICTCP, /* only HDR models read it */
} VhMatrix;

typedef enum VhCurve {
    VH_CURVE_GAMMA_2_4,
    VH_CURVE_GAMMA_2_2,
    VH_CURVE_GAMMA_2_8,
    VH_CURVE_SRGB,
    VH_CURVE_LINEAR,
    VH_CURVE_PQ,
    VH_CURVE_HLG,
    VH_CURVE_CAMERA, /* the inverse of BT.709's OETF */
} VhCurve;

typedef enum VhPrimaries {
    VH_PRIMARIES_709,
    VH_PRIMARIES_625,
    VH_PRIMARIES_525,
    VH_PRIMARIES_2020,
    VH_PRIMARIES_P3,
    VH_PRIMARIES_EBU,
    VH_PRIMARIES_ADOBE,
    VH_PRIMARIES_PROPHOTO
} VhPrimaries;

typedef enum VhSiting {
    VH_AT_LEFT,
    VH_AT_CENTRE,
    VH_AT_TOP_LEFT,
    VH_AT_TOP,
    VH_AT_BOTTOM_LEFT,
    VH_AT_BOTTOM
} VhSiting;

typedef struct VhColour {
    int full_range;
    VhMatrix matrix;
    VhCurve curve;
    VhPrimaries primaries;
    VhSiting siting;
    int shift; /* by which the samples were moved up to the depth of their picture */
    int has_alpha;
    int of_stills; /* both inputs are */
} VhColour;

VH_INLINE bool vh_is_hdr(const VhColour *colour)
{
    return colour->curve == VH_CURVE_PQ || colour->curve == VH_CURVE_HLG;
}

#endif
