/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Refines where one picture lies in another, by the method of Lucas and Kanade. */
#ifndef VH_MATCH_REGISTRATION_H
#define VH_MATCH_REGISTRATION_H

#include "match/image.h"

typedef struct VhFit {
    VhPlacement placement;
    double agreement; /* the correlation of the pictures' gradients; 0 if they hardly overlap */
    double misfit;    /* the variance that is left, in squared steps of 8 bits */
    double errors[2]; /* by axis: the standard error of an edge, as a share of the reference */
    int n_frames;     /* that agree on it, if it was combined from several */
} VhFit;

/* Where the distorted picture's first or last edge lies, as a share of the reference. */
static inline double vh_edge_of(const VhFit *fit, int axis, int last)
{
    return fit->placement.offset[axis] + last * fit->placement.scale[axis];
}

/*
 * The images are by side, at about one scale, and the distorted one is turned. Only their `lit`
 * areas count. With no iterations, it just measures the placement.
 */
VhFit vh_register(VhPixels *pixels, const VhImage images[2], const VhArea lit[2],
                  VhPlacement placement, int n_iterations);

#endif
