/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/json_scanner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

enum { MAX_STRING = 1 << 24, MAX_WORD = 400, REPLACEMENT = 0xfffd };

static int take(VhScanner *scanner)
{
    const int taken = scanner->next;
    scanner->line += taken == '\n';
    scanner->column = taken == '\n' ? 1 : scanner->column + 1;
    if (taken != EOF)
        scanner->next = getc_unlocked(scanner->file);
    return taken;
}

void vh_scan_start(VhScanner *scanner, FILE *file)
{
    *scanner = (VhScanner){.file = file, .next = getc_unlocked(file), .line = 1, .column = 1};
}

void vh_scan_free(VhScanner *scanner)
{
    vh_text_free(&scanner->string);
}

static bool is_space(int c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

int vh_scan_peek(VhScanner *scanner)
{
    if (scanner->expected)
        return EOF;
    while (is_space(scanner->next))
        take(scanner);
    return scanner->next;
}

void vh_scan_refuse(VhScanner *scanner, const char *expected)
{
    if (!scanner->expected)
        scanner->expected = expected;
}

void vh_scan_out_of_memory(VhScanner *scanner)
{
    scanner->out_of_memory = true;
    vh_scan_refuse(scanner, "memory");
}

static void fail(VhScanner *scanner, const char *expected)
{
    scanner->cut_off |= !scanner->expected && scanner->next == EOF;
    vh_scan_refuse(scanner, expected);
}

static bool take_if(VhScanner *scanner, int wanted)
{
    return vh_scan_peek(scanner) == wanted && take(scanner) == wanted;
}

static void expect(VhScanner *scanner, int wanted, const char *description)
{
    if (!take_if(scanner, wanted))
        fail(scanner, description);
}

bool vh_scan_member(VhScanner *scanner, int64_t index)
{
    if (!index)
        expect(scanner, '{', "an object");
    if (take_if(scanner, '}'))
        return false;
    if (index)
        expect(scanner, ',', "',' or '}'");
    vh_scan_string(scanner);
    expect(scanner, ':', "':'");
    return !scanner->expected;
}

bool vh_scan_item(VhScanner *scanner, int64_t index)
{
    if (!index)
        expect(scanner, '[', "a list");
    if (take_if(scanner, ']'))
        return false;
    if (index)
        expect(scanner, ',', "',' or ']'");
    return !scanner->expected;
}

static uint32_t take_code_unit(VhScanner *scanner)
{
    char digits[5] = "";
    for (int i = 0; i < 4; i++)
        digits[i] = (char)take(scanner);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        fail(scanner, "four hexadecimal digits");
    return (uint32_t)strtoul(digits, NULL, 16) & 0xffff;
}

/* After a backslash. `high` carries the first half of a surrogate pair to the second. */
static void take_escape(VhScanner *scanner, uint32_t *high)
{
    static const char letters[] = "bfnrt\"\\/";
    static const char meanings[] = "\b\f\n\r\t\"\\/";
    const int letter = take(scanner);
    const char *known = letter > 0 ? strchr(letters, letter) : NULL;
    if (known) {
        vh_text_append(&scanner->string, meanings + (known - letters), 1);
    } else if (letter != 'u') {
        fail(scanner, "an escape sequence");
    } else {
        uint32_t code = take_code_unit(scanner);
        if (*high && code >> 10 == 0xdc00 >> 10)
            code = 0x10000 + ((*high & 0x3ff) << 10 | (code & 0x3ff));
        *high = code >> 10 == 0xd800 >> 10 ? code : 0;
        if (!*high)
            vh_text_add_code_point(&scanner->string, code ? code : REPLACEMENT);
    }
}

const char *vh_scan_string(VhScanner *scanner)
{
    uint32_t high = 0;
    vh_text_clear(&scanner->string);
    expect(scanner, '"', "a string");
    for (int c; !scanner->expected && (c = take(scanner)) != '"';) {
        if (c <= 0 || scanner->string.length > MAX_STRING)
            fail(scanner, "the end of a string");
        else if (c == '\\')
            take_escape(scanner, &high);
        else
            vh_text_append(&scanner->string, &(char){(char)c}, 1);
        if (scanner->string.failed)
            vh_scan_out_of_memory(scanner);
    }
    return vh_text_string(&scanner->string);
}

static bool is_in_word(int c)
{
    return c > ' ' && c != ',' && c != ':' && c != '"' && c != '[' && c != ']' && c != '{' &&
           c != '}';
}

const char *vh_scan_word(VhScanner *scanner)
{
    char word[MAX_WORD];
    size_t length = 0;
    for (int c = vh_scan_peek(scanner); is_in_word(c) && length < MAX_WORD; c = scanner->next)
        word[length++] = (char)take(scanner);
    if (!length)
        fail(scanner, "a value");
    vh_text_clear(&scanner->string);
    vh_text_append(&scanner->string, word, length);
    if (scanner->string.failed)
        vh_scan_out_of_memory(scanner);
    return vh_text_string(&scanner->string);
}

double vh_scan_number(VhScanner *scanner)
{
    const char *text =
        vh_scan_peek(scanner) == '"' ? vh_scan_string(scanner) : vh_scan_word(scanner);
    if (!strcmp(text, "null"))
        return NAN;
    char *end;
    const double value = vh_strtod(text, &end);
    if (end == text || *end)
        fail(scanner, "a number");
    return value;
}

void vh_scan_skip_value(VhScanner *scanner)
{
    int64_t depth = 0;
    do {
        const int c = vh_scan_peek(scanner);
        if (c == '"') {
            vh_scan_string(scanner);
        } else if (is_in_word(c)) {
            vh_scan_word(scanner);
        } else if (c == '{' || c == '[' || (depth && c > ' ')) {
            depth += (c == '{' || c == '[') - (c == '}' || c == ']');
            take(scanner);
        } else {
            fail(scanner, "a value");
        }
    } while (depth && !scanner->expected);
}
