/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/drift.h"

#include <math.h>
#include <stdlib.h>

#include "compute/job.h"
#include "match/registration.h"

/* Over so many frames even a lagging encoder follows its source. */
enum { STRETCH = 8, LONGEST_STRETCH = 64, TIME_STREAK = 4, SPACE_STREAK = 3 };

/* In squared steps of 8 bits: a change that no encoder ignores for long. */
#define MOTION 4.0
#define LEAST_CORRELATION 0.25
#define IF_MUCH_IS_MISSED 0.7
#define IN_LINE 0.8

void vh_time_drift_free(VhTimeDrift *drift)
{
    for (int side = 0; side < 2; side++) {
        free(drift->earlier[side]);
        drift->earlier[side] = NULL;
    }
}

/* Returns false if too little has happened yet. */
static bool judge_stretch(VhTimeDrift *drift, const VhSignature *const pair[2])
{
    const VhSignature *const ours[2] = {drift->earlier[VH_DISTORTED], pair[VH_DISTORTED]};
    const VhSignature *const theirs[2] = {drift->earlier[VH_REFERENCE], pair[VH_REFERENCE]};
    const double our_change = vh_change(ours[0], ours[1]), change = vh_change(theirs[0], theirs[1]);
    /* Grain changes as much from one frame to the next, and an encoder may drop it. */
    const bool moves = change > 1.5 * drift->first_change || change > theirs[0]->variance / 10;
    if (change < MOTION || !moves || our_change < change / 4)
        return false;
    const double correlation =
        vh_joint_change(ours, theirs) / fmin(sqrt(our_change * change), change);
    const double mismatch = vh_mismatch(ours[1], theirs[1], vh_covariance(ours[1], theirs[1]));
    /* The poorest encodes lose much of the motion, and miss as much where they are in line. */
    const bool loses_motion = our_change < change / 2;
    const bool is_poor = drift->least_mismatch > 0
                             ? mismatch < (loses_motion ? 8 : 2) * drift->least_mismatch
                             : loses_motion;
    /* A steady zoom looks much the same at any moment, but no other encode misses so much of it. */
    const bool misses_much =
        !is_poor && mismatch > ours[1]->variance / 4 && change > theirs[1]->variance / 16;
    const bool is_apart = correlation < (misses_much ? IF_MUCH_IS_MISSED : LEAST_CORRELATION);
    if (correlation > IN_LINE && (drift->least_mismatch == 0 || mismatch < drift->least_mismatch))
        drift->least_mismatch = fmax(mismatch, 0.01);
    drift->streak = is_apart ? drift->streak + 1 : 0;
    ++*(is_apart ? &drift->n_apart : &drift->n_together);
    return true;
}

bool vh_time_drift_add(VhTimeDrift *drift, VhPixels *pixels, const VhSignature *const pair[2])
{
    const bool goes_on = pair && drift->earlier[0];
    if (goes_on && ++drift->age == 1)
        drift->first_change = vh_change(drift->earlier[VH_REFERENCE], pair[VH_REFERENCE]);
    if (goes_on &&
        (drift->age % STRETCH || (!judge_stretch(drift, pair) && drift->age < LONGEST_STRETCH)))
        return false;
    vh_time_drift_free(drift);
    drift->age = 0;
    for (int side = 0; pair && side < 2; side++)
        drift->earlier[side] = vh_signature_copy(pair[side]);
    if (pair && !(drift->earlier[0] && drift->earlier[1])) {
        vh_time_drift_free(drift);
        vh_pixels_lack_memory(pixels);
    }
    return drift->streak >= TIME_STREAK;
}

bool vh_time_drift_prevails(const VhTimeDrift *drift)
{
    return drift->streak >= TIME_STREAK - 1 ||
           (drift->n_apart > 1 && drift->n_apart > drift->n_together);
}

static double edge_shift(const VhFit *fit, int edge)
{
    return vh_edge_of(fit, edge / 2, edge & 1) - (edge & 1);
}

static bool is_displaced(const VhSpaceDrift *drift, const VhFit *fit, double share)
{
    for (int edge = 0; edge < 4; edge++)
        if (fabs(edge_shift(fit, edge)) >
            fmax(share * drift->least[edge / 2], 2 * fit->errors[edge / 2]))
            return true;
    return false;
}

bool vh_space_drift_add(VhSpaceDrift *drift, VhPixels *pixels, const VhSignature *const pair[2])
{
    VhImage images[2] = {vh_image_of_signature(pixels, pair[0], 0),
                         vh_image_of_signature(pixels, pair[1], 0)};
    const VhArea whole[2] = {VH_WHOLE_AREA, VH_WHOLE_AREA};
    const VhFit plain = vh_register(pixels, images, whole, VH_PLAIN_PLACEMENT, 1);
    const VhFit fit = is_displaced(drift, &plain, 0.3)
                          ? vh_register(pixels, images, whole, plain.placement, 12)
                          : plain;
    vh_image_free(&images[0]);
    vh_image_free(&images[1]);
    if (!is_displaced(drift, &fit, 1) || fit.misfit > drift->largest_misfit * plain.misfit) {
        drift->streak = 0;
        return false;
    }
    double size = 0, difference = 0;
    for (int edge = 0; edge < 4; edge++) {
        size += fabs(edge_shift(&fit, edge));
        difference += fabs(edge_shift(&fit, edge) - drift->edges[edge]);
    }
    drift->streak = difference < size / 4 ? drift->streak + 1 : 1;
    for (int edge = 0; edge < 4 && drift->streak == 1; edge++)
        drift->edges[edge] = edge_shift(&fit, edge);
    return drift->streak >= SPACE_STREAK;
}
