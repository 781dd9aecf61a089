/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of a log's keys the page shows first. */
#ifndef VH_TOOLS_REPORT_KEYS_H
#define VH_TOOLS_REPORT_KEYS_H

#include "scores/keys.h"

/* The column of that quality, or -1. */
int first_quality(const VhTable *table);

/* The metric whose map explains a key, or NULL. */
const char *map_of_key(const char *key);

#endif
