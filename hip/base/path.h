/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a path. On Windows it may also have backslashes, and a drive letter. */
#ifndef VH_BASE_PATH_H
#define VH_BASE_PATH_H

#include <stdbool.h>
#include <string.h>

#ifdef _WIN32
#define VH_ON_WINDOWS true
#define VH_SEPARATORS "/\\"
#define VH_PATH_LIST_SEPARATOR ";"
#define VH_PROGRAM_SUFFIX ".exe"
#else
#define VH_ON_WINDOWS false
#define VH_SEPARATORS "/"
#define VH_PATH_LIST_SEPARATOR ":"
#define VH_PROGRAM_SUFFIX ""
#endif

static inline bool vh_is_separator(char c)
{
    return c && strchr(VH_SEPARATORS, c);
}

static inline bool vh_has_drive(const char *path)
{
    return VH_ON_WINDOWS && (*path | 0x20) >= 'a' && (*path | 0x20) <= 'z' && path[1] == ':';
}

/* Whether it makes no sense after a folder. */
static inline bool vh_is_absolute(const char *path)
{
    return vh_is_separator(*path) || vh_has_drive(path);
}

/* What follows the last separator. */
static inline const char *vh_file_name(const char *path)
{
    const char *name = path + strlen(path);
    path += vh_has_drive(path) ? 2 : 0;
    while (name > path && !vh_is_separator(name[-1]))
        name--;
    return name;
}

/* Of what precedes that. */
static inline int vh_folder_length(const char *path)
{
    return (int)(vh_file_name(path) - path);
}

#endif
