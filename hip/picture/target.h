/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A model's conversion target: the picture that its features see in place of the inputs. It is
 * derived from each input at its own size, and no other metric of the run notices it.
 */
#ifndef VH_PICTURE_TARGET_H
#define VH_PICTURE_TARGET_H

#include "compute/job.h"

/* Zeros: the pictures as they are. */
typedef struct VhTarget {
    int lines;     /* of the display */
    bool is_ictcp; /* limited-range ICtCp of PQ, 4:2:0 at 16 bits. Else it is only scaled. */
} VhTarget;

enum { VH_MAX_TARGETS = 4, VH_MOST_DISPLAY_LINES = 4096, VH_WIDEST_ICTCP = 4 };

static inline bool vh_same_target(VhTarget a, VhTarget b)
{
    return a.lines == b.lines && a.is_ictcp == b.is_ictcp;
}

/* Its place in a list, or -1. */
static inline int vh_find_target(const VhTarget *targets, int count, VhTarget target)
{
    for (int i = 0; i < count; i++)
        if (vh_same_target(targets[i], target))
            return i;
    return -1;
}

/* What a key ends in where a feature that sees another picture has that key too. */
enum { VH_TARGET_SUFFIX_SIZE = 24 };
const char *vh_target_suffix(char suffix[VH_TARGET_SUFFIX_SIZE], VhTarget target);

/* The lines of the 16:9 screen that a picture fills, also if it is letterbox or portrait. */
double vh_screen_lines(const VhGeometry *geometry);

/* False if the long side would be more than VH_WIDEST_ICTCP times the display's lines. */
bool vh_target_fits(VhTarget target, const VhGeometry *geometry);

/* What the target makes of pictures of that geometry, which it must fit. */
VhGeometry vh_target_geometry(VhTarget target, const VhGeometry *geometry);

#endif
