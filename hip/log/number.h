/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers as the logs spell them, whatever the locale. */
#ifndef VH_LOG_NUMBER_H
#define VH_LOG_NUMBER_H

#include <stdbool.h>

#define VH_NUMBER_SIZE 40

/* Each fills a buffer of VH_NUMBER_SIZE, and returns it. */

/* As "%.*f", for 1 to 16 decimals. From 1e15 on, as "%.17g". NaN is "nan", whatever its sign. */
char *vh_format_fixed(char *text, double value, int decimals);

/* 6 decimals, or 16 where those 6 would be zeros and hide something. Or all 17 digits. */
char *vh_format_score(char *text, double value, bool max_precision);

/* To 6 decimals, without the zeros at the end. */
char *vh_format_short(char *text, double value);

#endif
