/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/scenes.h"

#include <math.h>

#include "compute/portable.h"

/* In frames. */
enum { REACH = 12, SHORTEST_SCENE = 4 };

/* A cut changes the picture by this many times the motion around it, and this many levels more. */
#define CUT_FACTOR 1.5
#define CUT_MARGIN 8.0

/*
 * The third largest change nearby. A mean would be too low where frames are held, as in animation,
 * and the largest may be other cuts.
 */
static double motion_around(const VhTable *table, int column, int64_t row)
{
    double largest[3] = {0};
    for (int64_t i = VH_MAX(row - REACH, 0); i <= row + REACH && i < table->n_rows; i++) {
        double change = i == row ? 0 : vh_table_score(table, i, column);
        for (int rank = 0; rank < 3; rank++) {
            const double lesser = fmin(change, largest[rank]);
            largest[rank] = fmax(change, largest[rank]);
            change = lesser;
        }
    }
    return largest[2];
}

int64_t vh_end_of_scene(const VhTable *table, int64_t first)
{
    const int column = vh_table_find(table, VH_SCENE_KEY);
    for (int64_t row = first + SHORTEST_SCENE; column >= 0 && row < table->n_rows; row++)
        if (vh_table_score(table, row, column) >=
            CUT_FACTOR * motion_around(table, column, row) + CUT_MARGIN)
            return row;
    return table->n_rows;
}
