/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/guard.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "match/misalignment.h"
#include "match/resemblance.h"

/* A flash or a damaged second is no wrong input, but this many frames in a row are. */
enum { LONG_STREAK = 50 };

struct VhGuard {
    VhInstance *instance;
    VhMisalignmentCheck *misalignment;
    bool looks_for_unrelated; /* until something explains why the pictures differ */
    int64_t counts[VH_RESEMBLANCES];
    int64_t streak, streak_start, first_unlike;
    char warning[512];
};

int vh_guard_create(VhGuard **created, const VhGeometry *geometry, const VmafHipMessages *messages)
{
    VhGuard *guard = *created = calloc(1, sizeof *guard);
    if (!guard)
        return vh_out_of_memory(messages);
    guard->looks_for_unrelated = geometry->width[0] >= VMAFHIP_THUMBNAIL_WIDTH &&
                                 geometry->height[0] >= VMAFHIP_THUMBNAIL_HEIGHT;
    guard->misalignment = vh_misalignment_create();
    int status = guard->misalignment
                     ? vh_instance_create(&guard->instance, vh_metric_named("thumbnail"), messages)
                     : vh_out_of_memory(messages);
    if (status == 0)
        status = vh_instance_setup(guard->instance, geometry, messages);
    if (status < 0)
        vh_guard_destroy(created);
    return status;
}

void vh_guard_destroy(VhGuard **destroyed)
{
    if (!*destroyed)
        return;
    vh_instance_destroy(&(*destroyed)->instance);
    free((*destroyed)->misalignment);
    free(*destroyed);
    *destroyed = NULL;
}

VhInstance *vh_guard_instance(const VhGuard *guard)
{
    return guard->instance;
}

static int64_t count_unlike(const VhGuard *guard)
{
    int64_t count = 0;
    for (VhResemblance kind = VH_OTHER_PICTURE; kind < VH_RESEMBLANCES; kind++)
        count += guard->counts[kind];
    return count;
}

static VhDoubt doubt_unrelated(VhGuard *guard, int64_t frame)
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
        if (guard->counts[kind] > guard->counts[commonest])
            commonest = kind;
    guard->looks_for_unrelated = false;
    (void)snprintf(guard->warning, sizeof guard->warning,
                   "the inputs do not look like the same video, from frame %" PRId64
                   " on. %s; guard=0 turns this check off.",
                   frame, causes[commonest]);
    return (VhDoubt){"unrelated", guard->warning};
}

static VhDoubt look_for_unrelated(VhGuard *guard, int64_t frame, const VhComparison *pair)
{
    const VhResemblance resemblance = vh_resemblance(pair);
    if (resemblance == VH_SAME_PICTURE)
        guard->streak = 0;
    if (resemblance >= VH_OTHER_PICTURE) {
        if (!count_unlike(guard))
            guard->first_unlike = frame;
        if (!guard->streak++)
            guard->streak_start = frame;
    }
    guard->counts[resemblance]++;
    return guard->streak == LONG_STREAK ? doubt_unrelated(guard, guard->streak_start)
                                        : (VhDoubt){0};
}

VhDoubt vh_guard_add(VhGuard *guard, int64_t frame, const void *record)
{
    const VhThumbnails *thumbnails = record;
    VhComparison pair = {
        .distorted = vh_measure(thumbnails->distorted.cells),
        .reference = vh_measure(thumbnails->reference.cells),
    };
    pair.mismatch = vh_mismatch(&pair.distorted, &pair.reference);
    const char *misaligned = vh_misalignment_add(guard->misalignment, frame, &pair);
    if (misaligned) {
        guard->looks_for_unrelated = false;
        return (VhDoubt){"misaligned", misaligned};
    }
    return guard->looks_for_unrelated ? look_for_unrelated(guard, frame, &pair) : (VhDoubt){0};
}

VhDoubt vh_guard_conclude(VhGuard *guard)
{
    if (guard->looks_for_unrelated && count_unlike(guard) > guard->counts[VH_SAME_PICTURE])
        return doubt_unrelated(guard, guard->first_unlike);
    return (VhDoubt){0};
}
