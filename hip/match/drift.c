/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/drift.h"

#include <math.h>
#include <stdlib.h>

#include "compute/job.h"
#include "match/registration.h"

/* Over so many frames even a lagging encoder follows its source. */
enum { STRETCH = 8, TIME_STREAK = 4, SPACE_STREAK = 3 };

/* In squared steps of 8 bits: a change that no encoder ignores for long. */
#define MOTION 4.0
#define LEAST_CORRELATION 0.25

void vh_time_drift_free(VhTimeDrift *drift)
{
    for (int side = 0; side < 2; side++) {
        free(drift->earlier[side]);
        drift->earlier[side] = NULL;
    }
}

static void judge_stretch(VhTimeDrift *drift, const VhSignature *const pair[2])
{
    const VhSignature *const ours[2] = {drift->earlier[VH_DISTORTED], pair[VH_DISTORTED]};
    const VhSignature *const theirs[2] = {drift->earlier[VH_REFERENCE], pair[VH_REFERENCE]};
    const double our_change = vh_change(ours[0], ours[1]), change = vh_change(theirs[0], theirs[1]);
    /* Grain changes as much from one frame to the next, and an encoder may drop it. */
    const bool moves = change > 1.5 * drift->first_change || change > theirs[0]->variance / 10;
    if (change < MOTION || !moves || our_change < change / 4)
        return;
    const double joint = vh_joint_change(ours, theirs);
    const bool is_apart = joint < LEAST_CORRELATION * fmin(sqrt(our_change * change), change);
    drift->streak = is_apart ? drift->streak + 1 : 0;
    ++*(is_apart ? &drift->n_apart : &drift->n_together);
}

bool vh_time_drift_add(VhTimeDrift *drift, VhPixels *pixels, const VhSignature *const pair[2])
{
    if (pair && drift->earlier[0] && ++drift->age == 1)
        drift->first_change = vh_change(drift->earlier[VH_REFERENCE], pair[VH_REFERENCE]);
    if (pair && drift->earlier[0] && drift->age < STRETCH)
        return false;
    if (pair && drift->earlier[0])
        judge_stretch(drift, pair);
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

static double edge_of(const VhFit *fit, int edge)
{
    return fit->placement.offset[edge / 2] + (edge & 1) * (fit->placement.scale[edge / 2] - 1);
}

static bool is_displaced(const VhSpaceDrift *drift, const VhFit *fit, double share)
{
    for (int edge = 0; edge < 4; edge++)
        if (fabs(edge_of(fit, edge)) >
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
        size += fabs(edge_of(&fit, edge));
        difference += fabs(edge_of(&fit, edge) - drift->edges[edge]);
    }
    drift->streak = difference < size / 4 ? drift->streak + 1 : 1;
    for (int edge = 0; edge < 4 && drift->streak == 1; edge++)
        drift->edges[edge] = edge_of(&fit, edge);
    return drift->streak >= SPACE_STREAK;
}
