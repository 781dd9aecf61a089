/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A run's warnings, each once. One whose code is not "advice" is a doubt: the score may not mean
 * what the user thinks.
 */
#ifndef VH_LOG_WARNINGS_H
#define VH_LOG_WARNINGS_H

#include <string.h>

#include "base/message.h"

#define VH_ADVICE "advice"

typedef struct VhWarning {
    char *code, *text;
} VhWarning;

/* Starts as zeros. */
typedef struct VhWarnings {
    VhWarning *items;
    int count;
    bool failed; /* memory was short */
} VhWarnings;

static inline bool vh_is_doubt(const VhWarning *warning)
{
    return strcmp(warning->code, VH_ADVICE) != 0;
}

bool vh_warnings_have(const VhWarnings *warnings, const char *text);
void vh_warnings_add(VhWarnings *warnings, const char *code, const char *text);
void vh_warnings_free(VhWarnings *warnings);

/* Where a run's warnings go: into its log, and to its user. */
typedef struct VhWarner {
    VhWarnings *warnings;
    const VmafHipMessages *user;
} VhWarner;

/* Ignores a warning that the run already has. */
void vh_warn(const VhWarner *warner, const char *code, const char *format, ...) VH_PRINTF(3, 4);

#endif
