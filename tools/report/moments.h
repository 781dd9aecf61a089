/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the worst moments. A moment is a whole dip, however long, and counts as its worst frame. */
#ifndef VH_TOOLS_REPORT_MOMENTS_H
#define VH_TOOLS_REPORT_MOMENTS_H

#include "log/table.h"

enum { MOST_MOMENTS = 8 };

/* Rows of a log. */
typedef struct Moment {
    int64_t worst, first, last;
} Moment;

/* The worst first. Returns how many there are, or -ENOMEM. */
int find_moments(Moment moments[MOST_MOMENTS], const VhTable *table, int column, double median);

#endif
