/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads JSON from a stream, a value at a time. Jansson would hold a long log as millions of
 * objects, and refuses the bare nan and inf that libvmaf writes.
 */
#ifndef VH_TOOLS_REPORT_SCAN_H
#define VH_TOOLS_REPORT_SCAN_H

#include <stdio.h>

#include "base/text.h"

typedef struct Scanner {
    FILE *file;
    int next; /* the first character that has not been taken, or EOF */
    int64_t line;
    VhText string; /* the last name or string */
    /* What should have come at the first fault. From then on, every call finds nothing. */
    const char *expected;
    bool cut_off; /* that fault is the end of the file */
} Scanner;

/* Passes over a byte order mark. */
void scan_start(Scanner *scanner, FILE *file);
void scan_free(Scanner *scanner);

/* The next character that is not white space, or EOF. */
int scan_peek(Scanner *scanner);
/* For a value that is well-formed, but of no use. */
void scan_refuse(Scanner *scanner, const char *expected);

/*
 * Each steps to the next value of an object or an array, and is false after the last. `index`
 * counts from 0. A member's name is left in scanner->string.
 */
bool scan_member(Scanner *scanner, int64_t index);
bool scan_item(Scanner *scanner, int64_t index);

/* Valid until the next call. */
const char *scan_string(Scanner *scanner);
/* Also takes nan and inf, bare or in quotes. null is NaN. */
double scan_number(Scanner *scanner);
void scan_skip_value(Scanner *scanner);

#endif
