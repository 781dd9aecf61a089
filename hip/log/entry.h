/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's scores as text: each on its own, and all as a line of JSON. */
#ifndef VH_LOG_ENTRY_H
#define VH_LOG_ENTRY_H

#include "base/text.h"
#include "log/number.h"

typedef struct VhEntry {
    int n_keys;
    bool max_precision;
    VhText keys; /* items, as JSON strings */
    char (*numbers)[VH_NUMBER_SIZE];
    const char **texts; /* point to the numbers */
    VhText json;
} VhEntry;

/* The entry starts as zeros, and needs vh_entry_free even after a failure. */
int vh_entry_init(VhEntry *entry, const char *const *keys, int n_keys, bool max_precision);
/* `reference_frame` is left out if it is negative. */
int vh_entry_format(VhEntry *entry, int64_t frame, int64_t reference_frame, double time,
                    const double *scores);
void vh_entry_free(VhEntry *entry);

#endif
