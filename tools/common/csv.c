/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/csv.h"

#include <csv.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

void csv_restart(Csv *csv, const char *text, char separator)
{
    *csv = (Csv){.at = text, .separator = separator, .fields = csv->fields};
}

/* libcsv trims plain spaces. Spreadsheets and word processors also leave no-break ones. */
static void take_field(void *bytes, size_t length, void *context)
{
    Csv *csv = context;
    const char *field = length ? bytes : "";
    for (; length >= 2 && !memcmp(field, NO_BREAK_SPACE, 2); length -= 2)
        field += 2;
    while (length >= 2 && !memcmp(field + length - 2, NO_BREAK_SPACE, 2))
        length -= 2;
    vh_text_append(&csv->fields, field, length);
    vh_text_end_item(&csv->fields);
    csv->n_fields++;
    csv->n_filled += length > 0;
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((Csv *)context)->open_quote = false;
}

static size_t take_line(Csv *csv)
{
    const char *start = csv->at;
    csv->at += strcspn(csv->at, "\r\n");
    csv->at += *csv->at == '\r';
    csv->at += *csv->at == '\n';
    csv->next_line++;
    return csv->at - start;
}

/* A line at a time, so that a message can name it. Only a quote carries a record over a line's end.
 */
static void parse_record(Csv *csv)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, csv->separator);
    csv_set_blk_size(&parser, 4096);
    for (csv->open_quote = true; csv->open_quote && *csv->at && !csv_error(&parser);) {
        const char *line = csv->at;
        csv_parse(&parser, line, take_line(csv), take_field, end_record, csv);
    }
    if (csv->open_quote)
        csv_parse(&parser, "\n", 1, take_field, end_record, csv);
    if (csv->open_quote)
        csv_fini(&parser, take_field, NULL, csv);
    csv->fields.failed |= csv_error(&parser) != CSV_SUCCESS;
    csv_free(&parser);
}

bool csv_read_record(Csv *csv)
{
    for (csv->n_filled = 0; !csv->n_filled && *csv->at;) {
        csv->line = csv->next_line + 1;
        csv->n_fields = 0;
        vh_text_clear(&csv->fields);
        if (!strncmp(csv->at, "# ", 2) || !strncmp(csv->at, "```", 3))
            take_line(csv);
        else
            parse_record(csv);
    }
    return csv->n_filled;
}

const char *csv_field(const Csv *csv, int column)
{
    const char *field = NULL;
    for (int i = 0; i <= column && (field = vh_text_next_item(&csv->fields, field)); i++) {
    }
    return field ? field : "";
}
