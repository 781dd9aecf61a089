/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a context's scores come from: an extraction when they are asked for, or else a table. */
#ifndef VH_LIBVMAF_SOURCES_H
#define VH_LIBVMAF_SOURCES_H

#include "libvmaf/extraction.h"

/* Of one key. */
typedef struct VhSource {
    struct VhSource *next;
    char *key;
    int column;     /* of its kept scores, or -1 */
    uint64_t model; /* the identity of the model that it has scores of, or 0 */

    /* Where the other scores come from, if anywhere. */
    VhExtraction *extraction;
    const VhFeature *feature;
    int output;
} VhSource;

/* Starts as zeros. */
typedef struct VhSources {
    VhSource *first;
    /* What was imported or predicted. Indices come in any order, so its sums mean nothing. */
    VhTable kept;
    VhByIndex row_numbers; /* by index; counted from 1 */
} VhSources;

/* NULL if there is none. */
VhSource *vh_source_find(const VhSources *all, const char *key);
/* Adds one at the end if there is none. NULL if memory is short. */
VhSource *vh_source_find_or_add(VhSources *all, const char *key);
/* Adds an extraction's outputs, in libvmaf's order. After a failure, some may be there. */
int vh_sources_add_outputs(VhSources *all, VhExtraction *extraction);

/* Returns 1 and the score, or 0 if there is none. Takes a NULL source. */
int vh_source_get(const VhSources *all, const VhSource *source, unsigned index, double *score);
int vh_source_keep(VhSources *all, VhSource *source, unsigned index, double score);

/*
 * Adds up the scores at the multiples of `step` from `first` to `last`. Returns 1, or 0 at the
 * first that is missing.
 */
int vh_source_sum(const VhSources *all, const VhSource *source, unsigned first, unsigned last,
                  unsigned step, VhSums *sums);

void vh_sources_free(VhSources *all);

#endif
