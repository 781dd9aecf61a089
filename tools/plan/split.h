/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a title into chunks, and finds the frames of each input that a chunk reads. */
#ifndef VH_TOOLS_PLAN_SPLIT_H
#define VH_TOOLS_PLAN_SPLIT_H

#include "tools/media/timeline.h"

enum { DISTORTED, REFERENCE, N_INPUTS };

typedef struct Chunk {
    int64_t first_frame;            /* of its margin */
    int64_t start_frame, end_frame; /* the last chunk's end_frame is 0: it runs to the end */
    struct {
        int64_t first, end;
    } reads[N_INPUTS];
} Chunk;

typedef struct SplitRules {
    int64_t n_chunks, frames_a_chunk; /* one of them is 0 */
    bool by_index;
    /* What matching has found, or zeros. */
    bool is_matched;
    int64_t n_early; /* distorted frames before the first pair */
    int64_t offset;  /* by index: from a distorted frame's number to its partner's */
    double shift;    /* by time: likewise */
    VmafHip *scorer; /* knows the margins of the metrics */
} SplitRules;

typedef struct Split {
    Chunk *chunks; /* the caller frees it */
    int64_t n_chunks;
    VhText matches[2]; /* the filter's option for the first chunk, and for the others; or empty */
    double title_end;  /* a time that the last chunk must reach, or 0 */
} Split;

/* Adds the chunks and the end. A short title may get fewer chunks. -ENOTSUP if its frames cannot be
 * numbered. Says why. */
int split_title(Split *split, const Timeline inputs[N_INPUTS], const SplitRules *rules);

/* A time shortly before that of the last pair, or of the pair `slack` frames before it. */
double title_end(const Timeline inputs[N_INPUTS], const SplitRules *rules, int slack);

#endif
