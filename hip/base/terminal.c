/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/terminal.h"

#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <wchar.h>

#include "base/thread.h"

char **vh_terminal_start(char **argv)
{
    return argv;
}

void vh_terminal_printf(FILE *to, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vfprintf(to, format, values);
    va_end(values);
}

static void use_utf8(void)
{
    (void)setlocale(LC_CTYPE, "C.UTF-8");
}

int vh_character_width(const char *text, size_t *length)
{
    static VhOnce once = VH_ONCE_INIT;
    vh_once(&once, use_utf8);
    wchar_t character;
    *length = mbrtowc(&character, text, MB_LEN_MAX, &(mbstate_t){0});
    if (*length <= MB_LEN_MAX)
        return wcwidth(character);
    *length = 1;
    return -1;
}
