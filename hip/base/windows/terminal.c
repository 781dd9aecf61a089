/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/terminal.h"

#include "base/windows/wide.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expands,
                   int *start_info);

static UINT earlier_code_page;

static void restore_code_page(void)
{
    (void)fflush(stdout);
    SetConsoleOutputCP(earlier_code_page);
}

static void set_up_console(void)
{
    static const DWORD outputs[] = {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        (void)_setmode(descriptor, O_BINARY);
    for (int i = 0; i < 2; i++) {
        DWORD mode;
        if (!GetConsoleMode(GetStdHandle(outputs[i]), &mode))
            continue;
        SetConsoleMode(GetStdHandle(outputs[i]), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        earlier_code_page = GetConsoleOutputCP();
    }
    if (earlier_code_page && !atexit(restore_code_page))
        SetConsoleOutputCP(CP_UTF8);
}

/* Windows' shells leave it to the program to expand * and ?. */
char **vh_terminal_start(char **argv)
{
    int count;
    wchar_t **wide, **environment;
    set_up_console();
    if (__wgetmainargs(&count, &wide, &environment, true, &(int){0}) < 0)
        return NULL;
    size_t room = 0;
    for (int i = 0; i < count; i++)
        room += 3 * wcslen(wide[i]) + 1;
    argv = (char **)calloc((count + 1) * sizeof *argv + room, 1);
    char *text = argv ? (char *)(argv + count + 1) : NULL;
    for (int i = 0; argv && i < count; i++) {
        win_narrow(text, 3 * wcslen(wide[i]) + 1, wide[i]);
        argv[i] = text;
        text += strlen(text) + 1;
    }
    return argv;
}

/* The C library would hand a console each byte by itself, and not every console joins them. */
static bool write_to_console(FILE *to, const char *text)
{
    const int count = isatty(fileno(to)) ? MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0) : 0;
    wchar_t *wide = count ? malloc(count * sizeof *wide) : NULL;
    const bool written =
        wide && MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count) && fflush(to) == 0 &&
        WriteConsoleW(GetStdHandle(to == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE), wide,
                      count - 1, &(DWORD){0}, NULL);
    free(wide);
    return written;
}

void vh_terminal_printf(FILE *to, const char *format, ...)
{
    va_list values, again;
    va_start(values, format);
    va_copy(again, values);
    char *text = NULL;
    if (vasprintf(&text, format, values) < 0)
        (void)vfprintf(to, format, again);
    else if (!write_to_console(to, text))
        (void)fputs(text, to);
    free(text);
    va_end(again);
    va_end(values);
}

int vh_character_width(const char *text, size_t *length)
{
    wchar_t wide[2];
    WORD kind = 0, shape = 0;
    *length = strnlen(text, (uint8_t)*text < 0xc0 ? 1 : __builtin_clz(~((uint8_t)*text << 24U)));
    const int count =
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, (int)*length, wide, 2);
    if (count != 1) /* those that take two are mostly emoji and ideographs */
        return count ? 2 : -1;
    GetStringTypeW(CT_CTYPE1, wide, 1, &kind);
    GetStringTypeW(CT_CTYPE3, wide, 1, &shape);
    const bool is_hangul = *wide >= 0xac00 && *wide <= 0xd7a3;
    if (kind & C1_CNTRL)
        return -1;
    if (shape & C3_NONSPACING && !(shape & C3_ALPHA))
        return 0;
    const bool is_asian = shape & (C3_FULLWIDTH | C3_HIRAGANA | C3_IDEOGRAPH | C3_KATAKANA);
    return is_hangul || (is_asian && !(shape & C3_HALFWIDTH)) ? 2 : 1;
}
