/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A monotonic clock. */
#ifndef VH_BASE_CLOCK_H
#define VH_BASE_CLOCK_H

/* Seconds from an arbitrary start. Setting the date does not affect it. */
double vh_seconds(void);

#endif
