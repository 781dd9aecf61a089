/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells from pairs whether only one input was deinterlaced or detelecined. */
#ifndef VH_MATCH_FIELDS_H
#define VH_MATCH_FIELDS_H

#include "match/doubter.h"
#include "match/pixels.h"

enum { VH_FIELD_CELLS = VMAFHIP_THUMBNAIL_WIDTH * VMAFHIP_THUMBNAIL_HEIGHT };

/* Small pictures of a frame's two fields, brought to the same height. */
typedef struct VhFields {
    float mean[VH_FIELD_CELLS], difference[VH_FIELD_CELLS];
} VhFields;

/* Starts as zeros. */
typedef struct VhFieldFinder {
    VhFields last[2]; /* by side */
    bool has_last;
    int n_wanted;  /* pairs that are to be inspected from now on, one after the other */
    int n_hits[2]; /* by side: pairs in which it is combed, and the other shows one of its fields */
    int n_inspected;  /* since the first of those */
    uint8_t flags[2]; /* by side: the first that have differed */
    int64_t n_hints, n_runs;
} VhFieldFinder;

/* Takes each pair's tags, by side. Returns whether the pair should be inspected in any case. */
bool vh_fields_are_open(VhFieldFinder *finder, const VmafHipTags tags[2], VhDoubter *doubter);

/* The views are framed. */
void vh_fields_inspect(VhFieldFinder *finder, VhPixels *pixels, const VhView views[2],
                       VhDoubter *doubter);

/* Judges the pairs that have been inspected since it last did, and the flags. */
void vh_fields_conclude(VhFieldFinder *finder, VhDoubter *doubter);

#endif
