/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One frame's scores as text: each on its own, and all as a line of JSON. */
#ifndef VH_LOG_ENTRY_H
#define VH_LOG_ENTRY_H

#include "base/text.h"
#include "log/log.h"
#include "log/number.h"

typedef struct VhEntry {
    VhText keys; /* items, as JSON strings */
    char (*numbers)[VH_NUMBER_SIZE];
    const char **texts; /* point to the numbers */
    VhText json;
} VhEntry;

/* The entry starts as zeros, and needs vh_entry_free even after a failure. */
int vh_entry_init(VhEntry *entry, const VhTable *table);
int vh_entry_format(VhEntry *entry, const VhLog *log, const VhRow *row);
void vh_entry_free(VhEntry *entry);

#endif
