/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first fault that a reader finds in a file. */
#ifndef VH_BASE_FAULT_H
#define VH_BASE_FAULT_H

#include <stdbool.h>

/* Starts as zeros. */
typedef struct VhFault {
    const char *expected; /* what should have come there, or NULL */
    bool cut_off;         /* the fault is the end of the file */
    bool out_of_memory;   /* or a lack of memory */
} VhFault;

static inline void vh_fault_expect(VhFault *fault, const char *expected)
{
    if (!fault->expected)
        fault->expected = expected;
}

static inline void vh_fault_check_memory(VhFault *fault, bool is_short)
{
    if (is_short)
        *fault = (VhFault){"memory", .out_of_memory = true};
}

#endif
