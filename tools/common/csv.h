/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Splits a table into records and fields, as a spreadsheet saves it or a person types it. */
#ifndef VH_TOOLS_COMMON_CSV_H
#define VH_TOOLS_COMMON_CSV_H

#include "base/text.h"

/* To try, in this order, until the titles are found. */
#define CSV_SEPARATORS "\t;,|"
enum { CSV_MOST_LINES_ABOVE = 50 };

/* Starts as zeros. The caller frees the fields. */
typedef struct Csv {
    const char *at;
    char separator;
    int line, next_line;
    VhText fields; /* items, of the last record */
    int n_fields, n_filled;
    bool open_quote;
} Csv;

void csv_restart(Csv *csv, const char *text, char separator);

/* Passes over empty rows, comments and the fences of a pasted block. False at the end. */
bool csv_read_record(Csv *csv);

/* "" if the record has no such column. */
const char *csv_field(const Csv *csv, int column);

#endif
