/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/escape.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd };

typedef struct Character {
    uint32_t code;
    const char *bytes;
    int size;
} Character;

/* The code point of a well-formed sequence of `size` bytes, or 0. */
static uint32_t decode(const uint8_t *bytes, int size)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t code = bytes[0] & (0x7f >> size);
    for (int i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[size] || code > 0x10ffff || surrogate ? 0 : code;
}

static Character next_character(const char **cursor)
{
    const uint8_t *bytes = (const uint8_t *)*cursor;
    const int size = 1 + (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] < 0x80 ? bytes[0] : 0;
    if (size > 1 && bytes[0] < 0xf8)
        code = decode(bytes, size);
    *cursor += code ? size : 1;
    return code ? (Character){code, (const char *)bytes, size}
                : (Character){REPLACEMENT, "\xef\xbf\xbd", 3};
}

static void add_character(VhText *out, Character character)
{
    vh_text_append(out, character.bytes, character.size);
}

static bool is_one_of(uint32_t code, const char *set)
{
    return code && code < 0x80 && strchr(set, (int)code);
}

void vh_add_utf8(VhText *out, const char *string)
{
    while (*string)
        add_character(out, next_character(&string));
}

void vh_add_json_string(VhText *out, const char *string)
{
    vh_text_add(out, "\"");
    while (*string) {
        const Character c = next_character(&string);
        if (is_one_of(c.code, "\"\\"))
            vh_text_add(out, "\\");
        if (c.code < ' ')
            vh_text_printf(out, "\\u%04x", c.code);
        else
            add_character(out, c);
    }
    vh_text_add(out, "\"");
}

void vh_add_xml_text(VhText *out, const char *string)
{
    while (*string) {
        const Character c = next_character(&string);
        if (is_one_of(c.code, "<>&\"\t\n\r"))
            vh_text_printf(out, "&#%u;", c.code);
        else if (c.code < ' ' || c.code == 0xfffe || c.code == 0xffff)
            vh_text_printf(out, "&#%d;", REPLACEMENT); /* XML has no way to spell these */
        else
            add_character(out, c);
    }
}

/* The common ones among the letters that every edition of XML 1.0 allows. */
static bool is_xml_letter(uint32_t code)
{
    static const uint32_t ranges[][2] = {
        {'A', 'Z'},       {'_', '_'},       {'a', 'z'},       {0xc0, 0xd6},   {0xd8, 0xf6},
        {0xf8, 0x131},    {0x391, 0x3a1},   {0x3a3, 0x3ce},   {0x410, 0x44f}, {0x3041, 0x3094},
        {0x30a1, 0x30fa}, {0x4e00, 0x9fa5}, {0xac00, 0xd7a3},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

static bool looks_escaped(const char *string)
{
    return !strncmp(string, "_x", 2) && strspn(string + 2, "0123456789ABCDEF") >= 4;
}

void vh_add_xml_name(VhText *out, const char *string)
{
    const bool reserved = !strcmp(string, "xmlns") || !strcmp(string, "frameNum");
    for (bool first = true; *string; first = false) {
        const bool ambiguous = looks_escaped(string) || (first && reserved);
        const Character c = next_character(&string);
        const bool allowed = is_xml_letter(c.code) || (!first && is_one_of(c.code, "0123456789.-"));
        if (allowed && !ambiguous)
            add_character(out, c);
        else
            vh_text_printf(out, "_x%04X_", c.code);
    }
}

void vh_add_csv_field(VhText *out, const char *string)
{
    const char *quote = strpbrk(string, ",\"\r\n") ? "\"" : "";
    vh_text_add(out, quote);
    /* A spreadsheet would run it as a formula. */
    if (is_one_of((uint8_t)*string, "=+-@\t\r"))
        vh_text_add(out, "'");
    while (*string) {
        const Character c = next_character(&string);
        if (c.code == '"')
            vh_text_add(out, "\"");
        add_character(out, c);
    }
    vh_text_add(out, quote);
}

/* MicroDVD has no escapes, so what it reserves becomes an underscore. */
void vh_add_subtitle_text(VhText *out, const char *string)
{
    for (bool first = true; *string; first = false) {
        const Character c = next_character(&string);
        if (c.code < ' ' || is_one_of(c.code, first ? "|{}/" : "|{}"))
            vh_text_add(out, "_");
        else
            add_character(out, c);
    }
}
