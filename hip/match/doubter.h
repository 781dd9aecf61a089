/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Raises matching's doubts, so that one cause gives one message. */
#ifndef VH_MATCH_DOUBTER_H
#define VH_MATCH_DOUBTER_H

#include "log/doubts.h"

typedef struct VhDoubter {
    VhWarner warner;
    VhAllowed allowed;
    bool names_flags; /* advice is for the vmaf-hip command, and not for a filter graph */
    VhAllowed raised;
    bool has_failed; /* so the pictures can be expected to look odd in other ways too */
} VhDoubter;

/* Raises each code once, and none after one that fails the run. */
void vh_doubt(VhDoubter *doubter, const char *code, const char *format, ...) VH_PRINTF(3, 4);

static inline bool vh_has_raised(const VhDoubter *doubter, const char *code)
{
    return doubter->raised & vh_allow(code);
}

typedef struct VhRemedy {
    char text[160];
} VhRemedy;

/* "put FILTERS on the reference", or the command's flag for that. */
VhRemedy vh_remedy_filter(const VhDoubter *doubter, int side, const char *format, ...)
    VH_PRINTF(3, 4);

/* The filter's option, or the command's flag for it. */
VhRemedy vh_remedy_option(const VhDoubter *doubter, const char *option);

#endif
