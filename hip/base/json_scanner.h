/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads a JSON log from a stream, a value at a time. Jansson's parser would hold a long one as
 * millions of objects, and refuses the bare nan and inf that libvmaf writes.
 */
#ifndef VH_BASE_JSON_SCANNER_H
#define VH_BASE_JSON_SCANNER_H

#include <stdio.h>

#include "base/fault.h"
#include "base/text.h"

typedef struct VhScanner {
    const char *head, *head_end;
    FILE *file;
    int next; /* the first character that has not been taken, or EOF */
    int64_t line;
    VhText string; /* the last name or string; the caller frees it */
    VhText *copy;  /* gets what is taken, or is NULL */
    VhFault fault; /* once there is one, every call finds nothing */
} VhScanner;

/* Reads `size` bytes of `head`, and then `file` unless that is NULL. */
void vh_scan_start(VhScanner *scanner, const char *head, size_t size, FILE *file);

/* The next character that is not white space, or EOF. */
int vh_scan_peek(VhScanner *scanner);

/*
 * Each steps to the next value of an object or an array, and is false after the last. `index`
 * counts from 0. A member's name is left in scanner->string.
 */
bool vh_scan_member(VhScanner *scanner, int64_t index);
bool vh_scan_item(VhScanner *scanner, int64_t index);

/* Valid until the next call. */
const char *vh_scan_string(VhScanner *scanner);
/* Likewise, a string or a value that has no quotes, such as null or 1.5. */
const char *vh_scan_scalar(VhScanner *scanner);
/* Passes over any value, and adds its text to `copy` unless that is NULL. */
void vh_scan_value(VhScanner *scanner, VhText *copy);

#endif
