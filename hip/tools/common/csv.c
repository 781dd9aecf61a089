/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/csv.h"

#include <string.h>

#include "compute/portable.h"

void csv_restart(Csv *csv, const char *text, char separator)
{
    *csv = (Csv){.at = text, .separator = separator, .fields = csv->fields};
}

/* Spreadsheets and word processors also leave no-break spaces. */
static size_t space_at(const Csv *csv, const char *c)
{
    if (!strncmp(c, "\xc2\xa0", 2))
        return 2;
    return (*c == ' ' || *c == '\t') && *c != csv->separator;
}

static void read_quoted(Csv *csv)
{
    for (csv->at++; *csv->at; csv->at++) {
        if (*csv->at == '"') {
            csv->at++;
            if (*csv->at != '"')
                return;
        }
        csv->next_line += *csv->at == '\n';
        vh_text_append(&csv->fields, csv->at, 1);
        csv->open_quote = !csv->at[1];
    }
}

static void read_field(Csv *csv)
{
    const size_t start = csv->fields.length;
    while (space_at(csv, csv->at))
        csv->at += space_at(csv, csv->at);
    if (*csv->at == '"')
        read_quoted(csv);
    size_t kept = csv->fields.length;
    while (*csv->at && *csv->at != csv->separator && !strchr("\r\n", *csv->at)) {
        const size_t space = space_at(csv, csv->at);
        vh_text_append(&csv->fields, csv->at, VH_MAX(space, 1));
        csv->at += VH_MAX(space, 1);
        kept = space ? kept : csv->fields.length;
    }
    csv->fields.length = kept;
    csv->n_fields++;
    csv->n_filled += kept > start;
    vh_text_end_item(&csv->fields);
}

bool csv_read_record(Csv *csv)
{
    for (csv->n_filled = 0; !csv->n_filled && *csv->at;) {
        csv->line = ++csv->next_line;
        csv->n_fields = 0;
        vh_text_clear(&csv->fields);
        if (!strncmp(csv->at, "# ", 2) || !strncmp(csv->at, "```", 3)) {
            csv->at += strcspn(csv->at, "\r\n");
        } else {
            for (read_field(csv); *csv->at == csv->separator; read_field(csv))
                csv->at++;
        }
        csv->at += *csv->at == '\r';
        csv->at += *csv->at == '\n';
    }
    return csv->n_filled;
}
