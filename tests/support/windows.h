/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Included ahead of every test on Windows: the calls that it lacks and that only tests make. */
#ifndef TESTS_SUPPORT_WINDOWS_H
#define TESTS_SUPPORT_WINDOWS_H

#define setenv(name, value, replaces) _putenv_s(name, value)
#define unsetenv(name) _putenv_s(name, "")
#define explicit_bzero(bytes, size) memset(bytes, 0, size)
#define aligned_alloc(alignment, size) malloc(size)

static inline char *strsep(char **rest, const char *separators)
{
    char *start = *rest;
    *rest = start ? strpbrk(start, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return start;
}

#endif
