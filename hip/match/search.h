/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds roughly where one picture lies in another, at any turn and scale, by trying them all. */
#ifndef VH_MATCH_SEARCH_H
#define VH_MATCH_SEARCH_H

#include "match/image.h"

enum { VH_CANDIDATES = 4 };

typedef struct VhSearched {
    const VhSignature *signature;
    int width, height; /* of its frame */
    double pixel;      /* a sample's width over its height */
} VhSearched;

/*
 * Gives the likeliest placements, the best first, and returns their number. `stretch` is how much
 * wider than it says the distorted picture may have been made.
 */
int vh_search(VhPixels *pixels, const VhSearched sides[2], double stretch,
              VhPlacement candidates[VH_CANDIDATES]);

#endif
