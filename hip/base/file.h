/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a whole file, and writing one safely. Failures are negative errnos, with no message. */
#ifndef VH_BASE_FILE_H
#define VH_BASE_FILE_H

#include <stdio.h>

#include "base/text.h"

/* For reading. NULL sets errno. */
FILE *vh_file_open(const char *path);

/* -EFBIG if there are more than `limit` bytes. */
int vh_file_read(const char *path, size_t limit, VhText *content);

/* Whether both paths lead to one file that exists. Either may be NULL. */
bool vh_same_file(const char *a, const char *b);

/* Creates a folder and those above it, as far as they are missing. */
int vh_make_folders(const char *path);

typedef struct VhOutputFile VhOutputFile;

/*
 * Fails now if the path cannot be written. A `live` file is emptied and takes vh_output_write at
 * any time. Any other stays as it is until vh_output_complete. Both calls fail with -EEXIST rather
 * than replace a video, an image or a model.
 */
int vh_output_open(VhOutputFile **file, const char *path, bool live);

/* Unbuffered. A live regular file keeps no part of a write that failed. */
int vh_output_write(VhOutputFile *file, const char *bytes, size_t count);

/*
 * Has `fill` write the (remaining) content, and closes the file. An earlier regular file is
 * replaced in one step, and only on success. Where its folder or mount forbids that, it is
 * overwritten, for which `fill` may run a second time.
 */
typedef int VhFill(VhOutputFile *file, const void *context);
int vh_output_complete(VhOutputFile *file, VhFill *fill, const void *context);
int vh_output_complete_with(VhOutputFile *file, const VhText *content);

/* The words for a failure of those calls. */
const char *vh_output_error(const char *path, int status);

void vh_output_free(VhOutputFile **file);

#endif
