/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

static bool make_room(VhText *text, size_t count)
{
    if (text->failed)
        return false;
    if (text->length + count < text->capacity)
        return true;
    const size_t capacity = 2 * (text->length + count) + 64;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void vh_text_append(VhText *text, const char *bytes, size_t count)
{
    if (!make_room(text, count))
        return;
    memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void vh_text_add(VhText *text, const char *string)
{
    vh_text_append(text, string, strlen(string));
}

void vh_text_printf(VhText *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int count = vh_vsnprintf(NULL, 0, format, args);
    va_end(args);
    text->failed |= count < 0;
    if (make_room(text, count)) {
        va_start(args, format);
        text->length += vh_vsnprintf(text->data + text->length, (size_t)count + 1, format, args);
        va_end(args);
    }
}

void vh_text_add_code_point(VhText *text, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int n_trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    vh_text_append(text, &(char){(char)(leads[n_trailing] | code >> 6 * n_trailing)}, 1);
    for (int i = n_trailing - 1; i >= 0; i--)
        vh_text_append(text, &(char){(char)(0x80 | (code >> 6 * i & 0x3f))}, 1);
}

void vh_text_list(VhText *text, const char *word)
{
    if (text->length)
        vh_text_add(text, ", ");
    vh_text_add(text, word);
}

const char *vh_text_string(const VhText *text)
{
    return text->data ? text->data : "";
}

char *vh_text_take(VhText *text)
{
    vh_text_add(text, "");
    char *string = text->failed ? NULL : text->data;
    if (string)
        text->data = NULL;
    vh_text_free(text);
    return string;
}

void vh_text_clear(VhText *text)
{
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void vh_text_free(VhText *text)
{
    free(text->data);
    *text = (VhText){0};
}

void vh_text_end_item(VhText *text)
{
    vh_text_append(text, "", 1);
}

const char *vh_text_next_item(const VhText *text, const char *item)
{
    const size_t at = item ? (size_t)(item - text->data) + strlen(item) + 1 : 0;
    return at < text->length ? text->data + at : NULL;
}
