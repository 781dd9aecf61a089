/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads JSON from a stream, a value at a time. Jansson's parser would hold a long log as millions
 * of objects, refuses the bare nan and inf that libvmaf writes, and in 2.14 drops a character when
 * memory is short.
 */
#ifndef VH_BASE_JSON_SCANNER_H
#define VH_BASE_JSON_SCANNER_H

#include <stdio.h>

#include "base/text.h"

typedef struct VhScanner {
    FILE *file;
    int next; /* the first character that has not been taken, or EOF */
    int64_t line, column;
    VhText string; /* the last name or string */
    /* What should have come at the first fault. From then on, every call finds nothing. */
    const char *expected;
    bool cut_off;       /* that fault is the end of the file */
    bool out_of_memory; /* or a lack of memory */
} VhScanner;

void vh_scan_start(VhScanner *scanner, FILE *file);
void vh_scan_free(VhScanner *scanner);

/* The next character that is not white space, or EOF. */
int vh_scan_peek(VhScanner *scanner);
/* For a value that is well-formed, but of no use. */
void vh_scan_refuse(VhScanner *scanner, const char *expected);
void vh_scan_out_of_memory(VhScanner *scanner);

/*
 * Each steps to the next value of an object or an array, and is false after the last. `index`
 * counts from 0. A member's name is left in scanner->string.
 */
bool vh_scan_member(VhScanner *scanner, int64_t index);
bool vh_scan_item(VhScanner *scanner, int64_t index);

/* Valid until the next call. */
const char *vh_scan_string(VhScanner *scanner);
/* A value that has no quotes, such as true or 1.5. Likewise valid. */
const char *vh_scan_word(VhScanner *scanner);
/* Also takes nan and inf, bare or in quotes. null is NaN. */
double vh_scan_number(VhScanner *scanner);
void vh_scan_skip_value(VhScanner *scanner);

#endif
