/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Libraries that are loaded at run time, and stay loaded. */
#ifndef VH_BASE_DYNAMIC_LIBRARY_H
#define VH_BASE_DYNAMIC_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

/* On failure, `why` has the loader's message, or is empty if there is no such library. */
void *vh_library_open(const char *name, char *why, size_t why_size);
/* Whether the process has already loaded it. */
bool vh_library_is_loaded(const char *name);
void *vh_library_symbol(void *library, const char *name);

#ifdef _WIN32
/* Gives its path in the system's folder, and returns whether it is there. */
bool vh_system_library(char *path, size_t size, const char *name);
#endif

#endif
