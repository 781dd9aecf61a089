/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* strtod and snprintf with a decimal point, whatever the process's locale. */
#ifndef VH_BASE_C_LOCALE_H
#define VH_BASE_C_LOCALE_H

#include <stdarg.h>
#include <stddef.h>

#define VH_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

double vh_strtod(const char *text, char **end);
int vh_snprintf(char *text, size_t size, const char *format, ...) VH_PRINTF(3, 4);
int vh_vsnprintf(char *text, size_t size, const char *format, va_list values) VH_PRINTF(3, 0);

#endif
