/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/utf16.h"

#include <errno.h>
#include <stdlib.h>

#include "base/windows/wide.h"

int vh_convert_from_utf16(VhText *text)
{
    wchar_t *units = (wchar_t *)text->data;
    int count = (int)(text->length / sizeof *units) - 1;
    for (int i = 1; *units != 0xfeff && i <= count; i++)
        units[i] = __builtin_bswap16(units[i]);
    count -= IS_HIGH_SURROGATE(units[count]);
    const int room = 3 * count;
    char *utf8 = calloc((size_t)room + 1, 1);
    const int length = utf8 && count ? WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units + 1,
                                                           count, utf8, room, NULL, NULL)
                                     : 0;
    free(text->data);
    *text = (VhText){.data = utf8, .length = length, .capacity = length};
    return !utf8 ? -ENOMEM : count && !length ? -EILSEQ : 0;
}
