/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between our UTF-8 and errnos, and Windows' own strings and errors. */
#ifndef VH_BASE_WINDOWS_WIDE_H
#define VH_BASE_WINDOWS_WIDE_H

#define WIN32_LEAN_AND_MEAN
#include <stdbool.h>
#include <windows.h>

/* Each returns false, and sets errno, if it fails. */
bool win_widen(wchar_t wide[PATH_MAX], const char *text);
bool win_narrow(char *text, size_t size, const wchar_t *wide);
/* Absolute, and in the form that may be longer than MAX_PATH if it needs to be. */
bool win_wide_path(wchar_t wide[PATH_MAX], const char *path);

/* Sets errno from GetLastError, and returns -1. */
int win_fail(void);

#endif
