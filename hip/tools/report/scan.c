/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

enum { MAX_STRING = 1 << 16, MAX_WORD = 400, REPLACEMENT = 0xfffd };

static int take(Scanner *scanner)
{
    const int taken = scanner->next;
    scanner->line += taken == '\n';
    if (taken != EOF)
        scanner->next = getc_unlocked(scanner->file);
    return taken;
}

void scan_start(Scanner *scanner, FILE *file)
{
    *scanner = (Scanner){.file = file, .next = getc_unlocked(file), .line = 1};
    for (const char *mark = "\xef\xbb\xbf"; *mark && scanner->next == (uint8_t)*mark; mark++)
        take(scanner);
}

void scan_free(Scanner *scanner)
{
    vh_text_free(&scanner->string);
}

static bool is_space(int c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

int scan_peek(Scanner *scanner)
{
    if (scanner->expected)
        return EOF;
    while (is_space(scanner->next))
        take(scanner);
    return scanner->next;
}

void scan_refuse(Scanner *scanner, const char *expected)
{
    if (!scanner->expected)
        scanner->expected = expected;
}

static void fail(Scanner *scanner, const char *expected)
{
    scanner->cut_off |= !scanner->expected && scanner->next == EOF;
    scan_refuse(scanner, expected);
}

static bool take_if(Scanner *scanner, int wanted)
{
    return scan_peek(scanner) == wanted && take(scanner) == wanted;
}

static void expect(Scanner *scanner, int wanted, const char *description)
{
    if (!take_if(scanner, wanted))
        fail(scanner, description);
}

bool scan_member(Scanner *scanner, int64_t index)
{
    if (!index)
        expect(scanner, '{', "an object");
    if (take_if(scanner, '}'))
        return false;
    if (index)
        expect(scanner, ',', "',' or '}'");
    scan_string(scanner);
    expect(scanner, ':', "':'");
    return !scanner->expected;
}

bool scan_item(Scanner *scanner, int64_t index)
{
    if (!index)
        expect(scanner, '[', "a list");
    if (take_if(scanner, ']'))
        return false;
    if (index)
        expect(scanner, ',', "',' or ']'");
    return !scanner->expected;
}

static uint32_t take_code_unit(Scanner *scanner)
{
    char digits[5] = "";
    for (int i = 0; i < 4; i++)
        digits[i] = (char)take(scanner);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4)
        fail(scanner, "four hexadecimal digits");
    return (uint32_t)strtoul(digits, NULL, 16) & 0xffff;
}

static void add_code_point(VhText *text, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int n_trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    vh_text_append(text, &(char){(char)(leads[n_trailing] | code >> 6 * n_trailing)}, 1);
    for (int i = n_trailing - 1; i >= 0; i--)
        vh_text_append(text, &(char){(char)(0x80 | (code >> 6 * i & 0x3f))}, 1);
}

/* After a backslash. `high` carries the first half of a surrogate pair to the second. */
static void take_escape(Scanner *scanner, uint32_t *high)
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
            add_code_point(&scanner->string, code ? code : REPLACEMENT);
    }
}

const char *scan_string(Scanner *scanner)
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
            scan_refuse(scanner, "a string that fits in memory");
    }
    return vh_text_string(&scanner->string);
}

static bool is_in_word(int c)
{
    return c > ' ' && c != ',' && c != ':' && c != '"' && c != '[' && c != ']' && c != '{' &&
           c != '}';
}

/* A value that has no quotes. */
static const char *take_word(Scanner *scanner, char word[MAX_WORD])
{
    int length = 0;
    for (int c = scan_peek(scanner); is_in_word(c) && length < MAX_WORD - 1; c = scanner->next)
        word[length++] = (char)take(scanner);
    word[length] = '\0';
    return word;
}

double scan_number(Scanner *scanner)
{
    char word[MAX_WORD];
    const char *text = scan_peek(scanner) == '"' ? scan_string(scanner) : take_word(scanner, word);
    if (!strcmp(text, "null"))
        return NAN;
    char *end;
    const double value = vh_strtod(text, &end);
    if (end == text || *end)
        fail(scanner, "a number");
    return value;
}

void scan_skip_value(Scanner *scanner)
{
    char word[MAX_WORD];
    int64_t depth = 0;
    do {
        const int c = scan_peek(scanner);
        if (c == '"') {
            scan_string(scanner);
        } else if (is_in_word(c)) {
            take_word(scanner, word);
        } else if (c == '{' || c == '[' || (depth && c > ' ')) {
            depth += (c == '{' || c == '[') - (c == '}' || c == ']');
            take(scanner);
        } else {
            fail(scanner, "a value");
        }
    } while (depth && !scanner->expected);
}
