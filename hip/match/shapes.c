/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/shapes.h"

#include <math.h>

#include "compute/job.h"

/* Encoders round a side to a multiple of 2 or 16, which changes the shape by up to this share. */
#define TOLERANCE 0.02

static bool are_close(double a, double b)
{
    return fmax(a, b) <= (1 + TOLERANCE) * fmin(a, b);
}

static double shape_of(const VmafHipFormat *format, double pixel_aspect)
{
    return (pixel_aspect > 0 ? pixel_aspect : 1) * format->width / format->height;
}

bool vh_differ_only_in_scale(const VhTrack tracks[2])
{
    const VmafHipFormat *ours = &tracks[VH_DISTORTED].format,
                        *theirs = &tracks[VH_REFERENCE].format;
    const bool is_padded = (ours->width == theirs->width) != (ours->height == theirs->height) &&
                           are_close(ours->width, theirs->width) &&
                           are_close(ours->height, theirs->height);
    return !is_padded && (are_close(shape_of(ours, 1), shape_of(theirs, 1)) ||
                          are_close(shape_of(ours, tracks[VH_DISTORTED].source.pixel_aspect),
                                    shape_of(theirs, tracks[VH_REFERENCE].source.pixel_aspect)));
}

int vh_refuse_sizes(const VmafHipFormat formats[2], bool needs_guard, const VhDoubter *doubter,
                    const VmafHipMessages *messages)
{
    const VmafHipFormat *ours = &formats[VH_DISTORTED], *theirs = &formats[VH_REFERENCE];
    if (ours->width == theirs->width && ours->height == theirs->height)
        return 0;
    return vh_fail(messages, -EINVAL,
                   "The sizes differ: the distorted input is %dx%d and the reference %dx%d. %s %s.",
                   ours->width, ours->height, theirs->width, theirs->height,
                   needs_guard ? "So do the shapes, and only the guard finds crops and turns. "
                                 "Leave guard=0 out, or if the encode really was stretched,"
                               : "With scale=off,",
                   vh_remedy_filter(doubter, VH_DISTORTED, "scale=%d:%d:flags=bicubic",
                                    theirs->width, theirs->height)
                       .text);
}
