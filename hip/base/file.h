/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Text files and folders. Text arrives as UTF-8, also from the UTF-16 that Windows' tools save.
 * Failures are negative errnos, with no message.
 */
#ifndef VH_BASE_FILE_H
#define VH_BASE_FILE_H

#include <stdio.h>

#include "base/text.h"

/* Opens a file for reading. On failure, returns NULL and sets errno. */
FILE *vh_file_open(const char *path);

/* Reads a file into an empty text. A longer one than `limit` bytes gives its start, and -EFBIG. */
int vh_file_read(const char *path, size_t limit, VhText *text);

/* Whether both paths lead to one file that exists. Either may be NULL. */
bool vh_same_file(const char *a, const char *b);

/* Creates a folder and those above it, as far as they are missing. */
int vh_make_folders(const char *path);

#endif
