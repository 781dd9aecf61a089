/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells from a pair whether the encode's samples were converted to another range or matrix. */
#ifndef VH_MATCH_COLOUR_H
#define VH_MATCH_COLOUR_H

#include "match/doubter.h"
#include "match/pixels.h"

/* What the reference goes through: from [0] to [1], as in VmafHipTags. Zeros for no change. */
typedef struct VhColourChange {
    uint8_t ranges[2], matrices[2];
} VhColourChange;

/* The evidence of several pairs for the change of matrix that the distorted video's tag suggests.
 */
typedef struct VhColourSamples {
    VhColourChange change;
    int count;
    double gains[3]; /* sums: for that change, for a much weaker and for a much stronger one */
} VhColourSamples;

/* Starts as zeros. */
typedef struct VhColourFinder {
    VhColourChange change, proposed;
    bool knows_range, knows_matrix; /* the pictures have told */
    double range_lead, matrix_lead; /* what faint evidence there has been against the tags */
    VmafHipTags tags[2];            /* by side, of the last pair */
    VhColourSamples samples;
} VhColourFinder;

static inline bool vh_changes_colour(VhColourChange change)
{
    return change.ranges[0] || change.matrices[0];
}

bool vh_colour_has_new_tags(const VhColourFinder *finder, const VmafHipTags tags[2]);

/* Whether this pair is worth a look: its tags are new, or there is something left to learn. */
bool vh_colour_is_open(const VhColourFinder *finder, const VmafHipTags tags[2]);

/*
 * In pale footage, one pair cannot tell. This adds one to those that the next vh_colour_inspect
 * goes by, and returns whether more would help.
 */
bool vh_colour_sample(VhColourFinder *finder, VhPixels *pixels, const VhView views[2],
                      const VmafHipTags tags[2]);

/* The views are framed. With `is_first`, this one pair is enough for a change. */
void vh_colour_inspect(VhColourFinder *finder, VhPixels *pixels, const VhView views[2],
                       const VmafHipTags tags[2], bool is_first);

/* Where the tags and the samples tell different stories. Only HDR models compare no samples. */
void vh_doubt_colour(const VhColourFinder *finder, bool compares_samples, VhDoubter *doubter);

/* Makes the first `n_planes` of `to`, which is a view from vh_pixels_buffer. */
void vh_change_colour(VhPixels *pixels, VhColourChange change, const VhView *from, const VhView *to,
                      int n_planes);

#endif
