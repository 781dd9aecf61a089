/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/json_scanner.h"

#include "base/json.h"

enum { MAX_STRING = 1 << 24, MAX_WORD = 400 };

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

/* Jansson knows the escape sequences. */
static void unescape(VhScanner *scanner)
{
    VhText quoted = {0};
    json_t *string = NULL;
    vh_text_printf(&quoted, "\"%s\"", vh_text_string(&scanner->string));
    vh_fault_check_memory(&scanner->fault,
                          quoted.failed || vh_json_parse(&string, quoted.data, quoted.length,
                                                         JSON_DECODE_ANY, NULL) == -ENOMEM);
    if (!string)
        vh_fault_expect(&scanner->fault, "a string with valid escapes, in UTF-8");
    vh_text_clear(&scanner->string);
    vh_text_add(&scanner->string, vh_json_text(string));
    json_decref(string);
    vh_text_free(&quoted);
}

const char *vh_scan_string(VhScanner *scanner)
{
    bool has_escapes = false, is_escaped = false;
    vh_text_clear(&scanner->string);
    expect(scanner, '"', "a string");
    while (!scanner->fault.expected) {
        const int c = take(scanner);
        if (c == '"' && !is_escaped)
            break;
        if (c <= 0 || scanner->string.length > MAX_STRING)
            fail(scanner, "the end of a string");
        vh_text_append(&scanner->string, &(char){(char)c}, 1);
        is_escaped = c == '\\' && !is_escaped;
        has_escapes |= is_escaped;
    }
    if (has_escapes && !scanner->fault.expected)
        unescape(scanner);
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
