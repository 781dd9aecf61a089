/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table of texts, and its forms for a terminal and for Markdown. */
#ifndef VH_TOOLS_SCORE_GRID_H
#define VH_TOOLS_SCORE_GRID_H

#include "base/text.h"

/* Starts as zeros. The caller frees the cells. */
typedef struct Grid {
    VhText cells; /* items, row by row, with the titles first */
    int n_columns;
    int n_words; /* the columns at the left that are text */
    bool ends_in_word;
} Grid;

/* Call it once the titles are added. */
void grid_end_titles(Grid *grid);

typedef struct GridStyle {
    void (*add_grid)(VhText *out, const Grid *grid);
    void (*add_line)(VhText *out, const char *line); /* under a table */
} GridStyle;

/* The plain one is aligned, and shows a control character as '?'. */
extern const GridStyle plain_style, markdown_style;

#endif
