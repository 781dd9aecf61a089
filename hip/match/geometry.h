/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the turn and the crops by which two videos show the same, from their first frames. */
#ifndef VH_MATCH_GEOMETRY_H
#define VH_MATCH_GEOMETRY_H

#include "match/probe.h"

/* Starts as zeros but for the first two. */
typedef struct VhFramer {
    VhProber prober;
    int most[2]; /* by side: the frames that it may hold */

    int64_t n_seen;      /* distorted frames whose detail is known */
    double tried_detail; /* of the last frame that had a quick look */
    int64_t first_search;
    int64_t next_search; /* once each input has shown so many frames; or 0 */

    /* The results. Without a probe, the pictures could not tell. */
    VhFraming framings[2];
    bool has_probe;
    VhProbe probe;
    bool is_ambiguous; /* another crop fits about as well */
    double missing;    /* the share of the reference's picture that the crop leaves out */
} VhFramer;

/* Returns which input it needs more of, or VMAFHIP_MATCHED once it has its results. */
int vh_framer_step(VhFramer *framer);

/* Likewise, until both have shown `count` frames or all that they may. */
int vh_framer_await(const VhFramer *framer, int64_t count);

#endif
