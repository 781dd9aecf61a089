/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each metric's aggregate is its score of a mean error, and a frame's score gives the error back.
 */
#include "scores/clip_score.h"

#include <math.h>
#include <string.h>

#include "metrics/cvvdp/cvvdp.h"
#include "scores/keys.h"

static double xpsnr_of(const VhTable *table, int column)
{
    double roots = 0;
    for (int64_t row = 0; row < table->n_rows; row++)
        roots += pow(10, -vh_table_score(table, row, column) / 20);
    return -20 * log10(roots / (double)table->n_rows);
}

/* The curve of metrics/cvvdp/jod.c, which is a straight line up to its knee. */
static double cvvdp_of(const VhTable *table, int column)
{
    const double slope = 0.0439569391310215, power = 0.9302042722702026, knee = 0.1;
    const double offset = sqrt(CVVDP_EPSILON);
    double squares = 0;
    for (int64_t row = 0; row < table->n_rows; row++) {
        const double loss = (10 - vh_table_score(table, row, column)) / slope;
        const double error =
            loss > pow(knee, power) ? pow(loss, 1 / power) : loss / pow(knee, power - 1);
        squares += (error + offset) * (error + offset);
    }
    const double error = sqrt(squares / (double)table->n_rows) - offset;
    return 10 - slope * error * pow(fmax(error, knee), power - 1);
}

double vh_clip_score(const VhTable *table, int column)
{
    const VhMetric *metric;
    vh_key_meaning(table->keys[column], &metric);
    if (metric && !strcmp(metric->name, "xpsnr"))
        return xpsnr_of(table, column);
    return metric && !strcmp(metric->name, "cvvdp") ? cvvdp_of(table, column) : NAN;
}
