/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that differ between operating systems. */
#ifndef VH_RUNTIME_SYSTEM_H
#define VH_RUNTIME_SYSTEM_H

#include <stddef.h>

#include "runtime/message.h"

double vh_seconds(void); /* monotonic */
int vh_usable_cores(void);
void vh_cpu_model(char *name, size_t size);

/* Aligned to 256 bytes; release with free(). */
void *vh_alloc_aligned(size_t size);

/* Opens the first of the NULL-ended names that loads. On failure, `why` has the loader's words. */
void *vh_library_open(const char *const *names, char *why, size_t why_size);
void *vh_library_symbol(void *library, const char *name);

/* strtod and snprintf with a decimal point, whatever the process's locale. */
double vh_strtod(const char *text, char **end);
int vh_snprintf(char *text, size_t size, const char *format, ...) VH_PRINTF(3, 4);

#endif
