/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/json_scanner.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STRING = 1 << 24, MAX_WORD = 400, REPLACEMENT = 0xfffd };

static int read_byte(VhScanner *scanner)
{
    if (scanner->head < scanner->head_end)
        return (uint8_t)*scanner->head++;
    return scanner->file ? getc_unlocked(scanner->file) : EOF;
}

static int take(VhScanner *scanner)
{
    const int taken = scanner->next;
    scanner->line += taken == '\n';
    if (scanner->copy)
        vh_text_append(scanner->copy, &(char){(char)taken}, 1);
    if (taken != EOF)
        scanner->next = read_byte(scanner);
    return taken;
}

void vh_scan_start(VhScanner *scanner, const char *head, size_t size, FILE *file)
{
    *scanner = (VhScanner){head, head + size, file, .line = 1};
    scanner->next = read_byte(scanner);
}

static bool is_space(int c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

int vh_scan_peek(VhScanner *scanner)
{
    if (scanner->fault.expected)
        return EOF;
    while (is_space(scanner->next))
        take(scanner);
    return scanner->next;
}

static void fail(VhScanner *scanner, const char *expected)
{
    scanner->fault.cut_off |= !scanner->fault.expected && scanner->next == EOF;
    vh_fault_expect(&scanner->fault, expected);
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
    return !scanner->fault.expected;
}

bool vh_scan_item(VhScanner *scanner, int64_t index)
{
    if (!index)
        expect(scanner, '[', "a list");
    if (take_if(scanner, ']'))
        return false;
    if (index)
        expect(scanner, ',', "',' or ']'");
    return !scanner->fault.expected;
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
    for (int c; !scanner->fault.expected && (c = take(scanner)) != '"';) {
        if (c <= 0 || scanner->string.length > MAX_STRING)
            fail(scanner, "the end of a string");
        else if (c == '\\')
            take_escape(scanner, &high);
        else
            vh_text_append(&scanner->string, &(char){(char)c}, 1);
    }
    vh_fault_check_memory(&scanner->fault, scanner->string.failed);
    return vh_text_string(&scanner->string);
}

static bool is_in_word(int c)
{
    return c > ' ' && c != ',' && c != ':' && c != '"' && c != '[' && c != ']' && c != '{' &&
           c != '}';
}

const char *vh_scan_scalar(VhScanner *scanner)
{
    if (vh_scan_peek(scanner) == '"')
        return vh_scan_string(scanner);
    char word[MAX_WORD];
    size_t length = 0;
    for (int c = vh_scan_peek(scanner); is_in_word(c) && length < MAX_WORD; c = scanner->next)
        word[length++] = (char)take(scanner);
    if (!length)
        fail(scanner, "a value");
    vh_text_clear(&scanner->string);
    vh_text_append(&scanner->string, word, length);
    vh_fault_check_memory(&scanner->fault, scanner->string.failed);
    return vh_text_string(&scanner->string);
}

void vh_scan_value(VhScanner *scanner, VhText *copy)
{
    int64_t depth = 0;
    scanner->copy = copy;
    do {
        const int c = vh_scan_peek(scanner);
        if (c == '"' || is_in_word(c)) {
            vh_scan_scalar(scanner);
        } else if (c == '{' || c == '[' || (depth && c > ' ')) {
            depth += (c == '{' || c == '[') - (c == '}' || c == ']');
            take(scanner);
        } else {
            fail(scanner, "a value");
        }
    } while (depth && !scanner->fault.expected);
    scanner->copy = NULL;
    vh_fault_check_memory(&scanner->fault, copy && copy->failed);
}
