/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/grid.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/terminal.h"
#include "compute/portable.h"
#include "log/escape.h"

void grid_end_titles(Grid *grid)
{
    for (const char *title = NULL; (title = vh_text_next_item(&grid->cells, title));)
        grid->n_columns++;
}

/* A name must not be able to move the cursor. Returns the columns that it takes. */
static int add_printable(VhText *out, const char *text)
{
    VhText mended = {0};
    int width = 0;
    vh_add_utf8(&mended, text);
    for (const char *c = vh_text_string(&mended); *c;) {
        size_t length;
        const int columns = vh_character_width(c, &length);
        if (columns < 0)
            vh_text_add(out, "?");
        else
            vh_text_append(out, c, length);
        width += columns < 0 ? 1 : columns;
        c += length;
    }
    vh_text_free(&mended);
    return width;
}

/* `gap` is what the cell lacks of its column's width. */
static void add_cell(VhText *out, const Grid *grid, int column, const char *cell, int gap)
{
    const bool is_last = column + 1 == grid->n_columns, is_word = column < grid->n_words;
    gap = is_last && grid->ends_in_word ? 0 : gap;
    vh_text_printf(out, "%*s%s%*s%s", (column ? 2 : 0) + (is_word ? 0 : gap), "", cell,
                   is_word ? gap : 0, "", is_last ? "\n" : "");
}

static void add_plain_grid(VhText *out, const Grid *grid)
{
    int *widths = grid->n_columns ? calloc(grid->n_columns, sizeof *widths) : NULL;
    VhText cell = {0};
    /* The first pass only widens the columns. */
    for (int pass = 0; widths && pass < 2; pass++) {
        int column = 0;
        for (const char *text = NULL; (text = vh_text_next_item(&grid->cells, text));) {
            vh_text_clear(&cell);
            const int width = add_printable(&cell, text);
            widths[column] = VH_MAX(widths[column], width);
            if (pass)
                add_cell(out, grid, column, vh_text_string(&cell), widths[column] - width);
            column = (column + 1) % grid->n_columns;
        }
    }
    out->failed |= !widths || cell.failed || grid->cells.failed;
    vh_text_free(&cell);
    free(widths);
}

static void add_plain_line(VhText *out, const char *line)
{
    add_printable(out, line);
    vh_text_add(out, "\n");
}

static void add_markdown_text(VhText *out, const char *text)
{
    VhText mended = {0};
    vh_add_utf8(&mended, text);
    for (const char *c = vh_text_string(&mended); *c; c++) {
        /* An underscore within a word is no emphasis. */
        const bool within =
            *c == '_' && c > mended.data && isalnum((uint8_t)c[-1]) && isalnum((uint8_t)c[1]);
        const bool starts_block =
            c == mended.data && c[1] && strchr("-+=", *c) && !isdigit((uint8_t)c[1]);
        if (starts_block || (!within && strchr("\\`*_[]<>|&~#$", *c)))
            vh_text_add(out, "\\");
        vh_text_append(out, (uint8_t)*c < ' ' ? " " : c, 1);
    }
    vh_text_free(&mended);
}

static void add_markdown_grid(VhText *out, const Grid *grid)
{
    int count = 0;
    for (const char *cell = NULL;
         grid->n_columns && (cell = vh_text_next_item(&grid->cells, cell));) {
        vh_text_add(out, count % grid->n_columns ? " | " : "| ");
        add_markdown_text(out, cell);
        vh_text_add(out, ++count % grid->n_columns ? "" : " |\n");
        for (int column = 0; count == grid->n_columns && column < count; column++)
            vh_text_printf(out, "|%s%s",
                           column < grid->n_words ? "---" : "--:", column + 1 < count ? "" : "|\n");
    }
    out->failed |= grid->cells.failed;
}

static void add_markdown_line(VhText *out, const char *line)
{
    vh_text_add(out, "- ");
    add_markdown_text(out, line);
    vh_text_add(out, "\n");
}

const GridStyle plain_style = {add_plain_grid, add_plain_line};
const GridStyle markdown_style = {add_markdown_grid, add_markdown_line};
