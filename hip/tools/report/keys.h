/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a log's key means. Users name their models, so a key that is not known is a model. */
#ifndef VH_TOOLS_REPORT_KEYS_H
#define VH_TOOLS_REPORT_KEYS_H

#include "tools/report/log.h"

/* The page lists keys in this order. */
typedef enum KeyRank { KEY_MODEL, KEY_HEADLINE, KEY_DETAIL } KeyRank;

typedef struct KeyFacts {
    int sense; /* 1 if higher is better, -1 if it is worse, 0 if it is not a quality */
    KeyRank rank;
    const char *map; /* the metric whose map explains it, or NULL */
    const char *meaning;
} KeyFacts;

KeyFacts facts_of_key(const char *key);

/* The column of the quality that the page shows first, or -1. */
int first_quality(const ReportLog *log);

#endif
