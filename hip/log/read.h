/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a log of ours or of libvmaf in JSON, and helps the command's readers of XML and CSV. */
#ifndef VH_LOG_READ_H
#define VH_LOG_READ_H

#include "base/json_scanner.h"
#include "log/log.h"

/*
 * json, jsonl or a chunk, into an empty log. A score that is null is missing. It leaves
 * any fault in the scanner, and frees the scanner's string.
 */
void vh_log_read_json(VhLog *log, VhScanner *scanner);

/* Where a frame's value goes: a column, or one of these. */
enum { VH_FIELD_NONE = -1, VH_FIELD_FRAME = -2, VH_FIELD_REFERENCE = -3, VH_FIELD_TIME = -4 };

/* Of a name that is no key of a score. */
int vh_field_named(const char *name);

/* A key's column, which is added if it is new, or VH_FIELD_NONE. `place` is where it likely is. */
int vh_column_named(VhTable *table, const char *key, int64_t place, VhFault *fault);

/* A reader begins a frame, sets its values and ends it. After a fault, these do nothing. */
void vh_frame_begin(VhTable *table, VhFault *fault);
void vh_frame_set(VhTable *table, int field, double value, VhFault *fault);
void vh_frame_end(VhTable *table, VhFault *fault);

#endif
