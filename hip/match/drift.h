/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notices, from the signatures of pairs, that they are out of line although they look alike. */
#ifndef VH_MATCH_DRIFT_H
#define VH_MATCH_DRIFT_H

#include "match/pixels.h"
#include "match/signature.h"

/* Starts as zeros. */
typedef struct VhTimeDrift {
    VhSignature *earlier[2];         /* by side */
    int age;                         /* of those */
    double first_change;             /* of the reference, in the frame after them */
    double least_mismatch;           /* where the two have moved as one; or 0 */
    int streak, n_apart, n_together; /* of stretches in which the two move */
} VhTimeDrift;

/* Takes each pair in turn, or NULL for one that says nothing. Returns whether the two move apart.
 */
bool vh_time_drift_add(VhTimeDrift *drift, VhPixels *pixels, const VhSignature *const pair[2]);

/* What only the whole run shows. */
bool vh_time_drift_prevails(const VhTimeDrift *drift);

void vh_time_drift_free(VhTimeDrift *drift);

typedef struct VhSpaceDrift {
    /* A shift counts from this share of the width and the height, if it leaves this of the misfit.
     */
    double least[2], largest_misfit;
    int streak;
    double edges[4]; /* how far each lay off in the streak's first pair */
} VhSpaceDrift;

/* Takes a pair now and then. Returns whether several in a row are displaced alike. */
bool vh_space_drift_add(VhSpaceDrift *drift, VhPixels *pixels, const VhSignature *const pair[2]);

#endif
