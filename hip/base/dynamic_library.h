/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Libraries that are loaded at run time, and stay loaded. */
#ifndef VH_BASE_DYNAMIC_LIBRARY_H
#define VH_BASE_DYNAMIC_LIBRARY_H

#include <stddef.h>

/* Opens the first of the NULL-ended names that loads. On failure, `why` has the loader's words. */
void *vh_library_open(const char *const *names, char *why, size_t why_size);
void *vh_library_symbol(void *library, const char *name);

#endif
