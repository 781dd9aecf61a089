/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The time. */
#ifndef VH_BASE_CLOCK_H
#define VH_BASE_CLOCK_H

/* Since some moment in the past. It never steps, whatever happens to the date. */
double vh_seconds(void);

#endif
