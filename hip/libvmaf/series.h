/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All scores of one key, by index. Unlike a table's column, a series may have gaps. */
#ifndef VH_LIBVMAF_SERIES_H
#define VH_LIBVMAF_SERIES_H

#include "libvmaf/extraction.h"

typedef struct VhSeries {
    struct VhSeries *next;
    char *key;
    VhByIndex kept; /* what was imported or predicted */
    uint64_t model; /* the identity of the model that it has scores of, or 0 */

    /* Where the other scores come from, if anywhere. */
    VhExtraction *extraction;
    const VhFeature *feature;
    int output;
} VhSeries;

/* NULL if there is none. */
VhSeries *vh_series_find(VhSeries *list, const char *key);
/* Adds one at the end if there is none. NULL if memory is short. */
VhSeries *vh_series_find_or_add(VhSeries **list, const char *key);
/* Adds an extraction's outputs, in libvmaf's order. After a failure, some may be there. */
int vh_series_add_outputs(VhSeries **list, VhExtraction *extraction);

/* Returns 1 and the score, or 0 if there is none. Takes a NULL series. */
int vh_series_get(const VhSeries *series, unsigned index, double *score);
int vh_series_keep(VhSeries *series, unsigned index, double score);

/*
 * Adds the scores at the multiples of `step` from `first` to `last` to an empty table, as its one
 * column. Returns 1, or 0 and the index of the first that is missing.
 */
int vh_series_tabulate(const VhSeries *series, unsigned first, unsigned last, unsigned step,
                       VhTable *table, unsigned *missing);

void vh_series_free(VhSeries *list);

#endif
