/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/c_locale.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/thread.h"

#ifdef _WIN32
/*
 * A thread has no locale of its own. But MinGW's printf and strtod are linked into our library, as
 * Jansson is, and all of them take the decimal point from here.
 */
struct lconv *c_conventions(void) __asm__("localeconv");
struct lconv *c_conventions(void)
{
    static struct lconv conventions = {.decimal_point = ".", .thousands_sep = "", .grouping = ""};
    return &conventions;
}
struct lconv *(*imported_localeconv)(void)__asm__("__imp_localeconv") = c_conventions;

typedef int locale_t;
#define use_c_locale() 0
#define uselocale(locale) (void)(locale)
#else
static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Returns the locale to go back to. */
static locale_t use_c_locale(void)
{
    static VhOnce once = VH_ONCE_INIT;
    vh_once(&once, make_c_locale);
    return uselocale(c_locale);
}
#endif

double vh_strtod(const char *text, char **end)
{
    locale_t before = use_c_locale();
    const double value = strtod(text, end);
    uselocale(before);
    return value;
}

int vh_vsnprintf(char *text, size_t size, const char *format, va_list values)
{
    locale_t before = use_c_locale();
    const int length = vsnprintf(text, size, format, values);
    uselocale(before);
    return length;
}

int vh_snprintf(char *text, size_t size, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = vh_vsnprintf(text, size, format, values);
    va_end(values);
    return length;
}
