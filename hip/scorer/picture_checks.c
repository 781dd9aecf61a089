/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scorer/picture_checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "scorer/misalignment.h"
#include "scorer/resemblance.h"

/* A flash or a damaged second is no wrong input, but this many frames in a row are. */
enum { LONG_STREAK = 50 };

struct VhPictureChecks {
    VhInstance *instance;
    VhMisalignmentCheck *misalignment;
    bool looks_for_unrelated; /* until something explains why the pictures differ */
    int64_t counts[VH_RESEMBLANCES];
    int64_t streak, streak_start, first_unlike;
    char warning[512];
};

int vh_picture_checks_create(VhPictureChecks **created, const VhGeometry *geometry,
                             const VmafHipMessages *messages)
{
    VhPictureChecks *checks = *created = calloc(1, sizeof *checks);
    if (!checks)
        return vh_out_of_memory(messages);
    checks->looks_for_unrelated = geometry->width[0] >= VMAFHIP_THUMBNAIL_WIDTH &&
                                  geometry->height[0] >= VMAFHIP_THUMBNAIL_HEIGHT;
    checks->misalignment = vh_misalignment_create();
    int status = checks->misalignment
                     ? vh_instance_create(&checks->instance, vh_metric_named("thumbnail"), messages)
                     : vh_out_of_memory(messages);
    if (status == 0)
        status = vh_instance_setup(checks->instance, geometry, messages);
    if (status < 0)
        vh_picture_checks_destroy(created);
    return status;
}

void vh_picture_checks_destroy(VhPictureChecks **destroyed)
{
    if (!*destroyed)
        return;
    vh_instance_destroy(&(*destroyed)->instance);
    free((*destroyed)->misalignment);
    free(*destroyed);
    *destroyed = NULL;
}

VhInstance *vh_picture_checks_instance(const VhPictureChecks *checks)
{
    return checks->instance;
}

static int64_t count_unlike(const VhPictureChecks *checks)
{
    int64_t count = 0;
    for (VhResemblance kind = VH_OTHER_PICTURE; kind < VH_RESEMBLANCES; kind++)
        count += checks->counts[kind];
    return count;
}

static VhDoubt doubt_unrelated(VhPictureChecks *checks, int64_t frame)
{
    static const char *const causes[VH_RESEMBLANCES] = {
        [VH_OTHER_PICTURE] = ("Check that these are the right files, that they start at the same "
                              "moment, and the -s and -pix_fmt of raw input"),
        [VH_UPSIDE_DOWN] = "One is upside down: put vflip on it",
        [VH_MIRRORED] = "One is mirrored: put hflip on it",
        [VH_TURNED_ROUND] = "One is rotated by 180 degrees: put hflip,vflip on it",
    };
    VhResemblance commonest = VH_OTHER_PICTURE;
    for (VhResemblance kind = commonest; kind < VH_RESEMBLANCES; kind++)
        if (checks->counts[kind] > checks->counts[commonest])
            commonest = kind;
    checks->looks_for_unrelated = false;
    (void)snprintf(checks->warning, sizeof checks->warning,
                   "the inputs do not look like the same video, from frame %" PRId64
                   " on. %s; guard=0 turns this check off.",
                   frame, causes[commonest]);
    return (VhDoubt){"unrelated", checks->warning};
}

static VhDoubt look_for_unrelated(VhPictureChecks *checks, int64_t frame, const VhComparison *pair)
{
    const VhResemblance resemblance = vh_resemblance(pair);
    if (resemblance == VH_SAME_PICTURE)
        checks->streak = 0;
    if (resemblance >= VH_OTHER_PICTURE) {
        if (!count_unlike(checks))
            checks->first_unlike = frame;
        if (!checks->streak++)
            checks->streak_start = frame;
    }
    checks->counts[resemblance]++;
    return checks->streak == LONG_STREAK ? doubt_unrelated(checks, checks->streak_start)
                                         : (VhDoubt){0};
}

VhDoubt vh_picture_checks_add(VhPictureChecks *checks, int64_t frame, const void *record)
{
    const VhThumbnails *thumbnails = record;
    VhComparison pair = {
        .distorted = vh_measure(thumbnails->distorted.cells),
        .reference = vh_measure(thumbnails->reference.cells),
    };
    pair.mismatch = vh_mismatch(&pair.distorted, &pair.reference);
    const char *misaligned = vh_misalignment_add(checks->misalignment, frame, &pair);
    if (misaligned) {
        checks->looks_for_unrelated = false;
        return (VhDoubt){"misaligned", misaligned};
    }
    return checks->looks_for_unrelated ? look_for_unrelated(checks, frame, &pair) : (VhDoubt){0};
}

VhDoubt vh_picture_checks_conclude(VhPictureChecks *checks)
{
    if (checks->looks_for_unrelated && count_unlike(checks) > checks->counts[VH_SAME_PICTURE])
        return doubt_unrelated(checks, checks->first_unlike);
    return (VhDoubt){0};
}
