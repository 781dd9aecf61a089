/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The checks that look at thumbnails of each pair: for misaligned frames, and for a wrong input.
 */
#ifndef VH_SCORER_PICTURE_CHECKS_H
#define VH_SCORER_PICTURE_CHECKS_H

#include "metrics/instance.h"

typedef struct VhPictureChecks VhPictureChecks;

/* Its text is NULL if there is no doubt, and else lasts until the next call. */
typedef struct VhDoubt {
    const char *code, *text;
} VhDoubt;

int vh_picture_checks_create(VhPictureChecks **created, const VhGeometry *geometry,
                             const VmafHipMessages *messages);
void vh_picture_checks_destroy(VhPictureChecks **destroyed);

/* The metric that makes the thumbnails. The engine must run it beside the features. */
VhInstance *vh_picture_checks_instance(const VhPictureChecks *checks);

/* Takes that instance's record of each pair, in order. */
VhDoubt vh_picture_checks_add(VhPictureChecks *checks, int64_t frame, const void *record);

/* What only the whole run shows. */
VhDoubt vh_picture_checks_conclude(VhPictureChecks *checks);

#endif
