/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a file without damaging an existing one. Failures are negative errnos, with no message. */
#ifndef VH_BASE_OUTPUT_FILE_H
#define VH_BASE_OUTPUT_FILE_H

#include "base/text.h"

/* An output replaces only an empty file, or an earlier output of its own kind. */
typedef struct VhOutputKind {
    const char *refusal;                  /* the message for any other file */
    bool (*recognises)(const char *head); /* by its first 64 KiB, from the first visible byte */
} VhOutputKind;

#define VH_REFUSAL(kind) "the file is not an earlier " kind ", and so is never replaced"

typedef struct VhOutputFile VhOutputFile;

/*
 * Fails now if the path cannot be written. A `live` file is emptied and takes vh_output_write at
 * any time. Any other stays as it is until vh_output_complete. Both calls fail with -EEXIST for a
 * file of another kind. Pipes and devices are written to directly.
 */
int vh_output_open(VhOutputFile **file, const char *path, const VhOutputKind *kind, bool live);

/* Fails where vh_output_open would. It does not open a pipe, whose reader would see EOF. */
int vh_output_check(const char *path, const VhOutputKind *kind);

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

/* Whether completing it would replace an earlier output. */
bool vh_output_replaces(const VhOutputFile *file);

/* The message for a status from those calls. */
const char *vh_output_error(const VhOutputKind *kind, int status);

void vh_output_free(VhOutputFile **file);

#endif
