/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_BASE_WINDOWS_FNMATCH_H
#define VH_BASE_WINDOWS_FNMATCH_H

enum { FNM_CASEFOLD = 16 };

/* Knows *, ? and sets such as [a-z_]. */
int fnmatch(const char *pattern, const char *text, int flags);

#endif
