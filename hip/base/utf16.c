/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

int vh_convert_from_utf16(VhText *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return -errno;
    size_t left = text->length, room = 2 * left;
    char *from = text->data, *utf8 = calloc(room + 1, 1), *to = utf8;
    int status = utf8 ? 0 : -ENOMEM;
    if (utf8 && iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ)
        status = -EILSEQ;
    iconv_close(converter);
    free(text->data);
    *text = (VhText){.data = utf8, .length = to - utf8, .capacity = to - utf8};
    return status;
}
