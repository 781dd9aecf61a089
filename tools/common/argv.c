/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/argv.h"

#include <stdarg.h>
#include <string.h>

#include "tools/common/console.h"
#include "tools/common/quote.h"

void argv_add(VhText *argv, ...)
{
    va_list list;
    va_start(list, argv);
    for (const char *arg; (arg = va_arg(list, const char *));) {
        vh_text_add(argv, arg);
        vh_text_end_item(argv);
    }
    va_end(list);
}

void argv_append(VhText *argv, const VhText *more)
{
    vh_text_append(argv, vh_text_string(more), more->length);
    argv->failed |= more->failed;
}

int split_flags(VhText *argv, const char *line, const char *command)
{
    char quote = 0;
    while (*(line += strspn(line, " "))) {
        for (; *line && (quote || *line != ' '); line++) {
            if (quote ? *line == quote : *line == '\'' || *line == '"')
                quote = quote ? 0 : *line;
            else
                vh_text_append(argv, line, 1);
        }
        vh_text_end_item(argv);
    }
    return quote ? usage_error(command, "the input flags have a quote that is never closed") : 0;
}

const char *argv_value(const VhText *argv, const char *flag)
{
    const char *value = NULL;
    for (const char *arg = NULL; (arg = vh_text_next_item(argv, arg));)
        value = strcmp(arg, flag) ? value : vh_text_next_item(argv, arg);
    return value;
}

void add_as_command(VhText *line, const VhText *argv)
{
    for (const char *arg = NULL; (arg = vh_text_next_item(argv, arg));) {
        vh_text_add(line, arg == argv->data ? "" : " ");
        quote_for_shell(line, arg);
    }
}

bool is_flag(const char *arg)
{
    return arg[0] == '-' && arg[1] >= 'a' && arg[1] <= 'z' &&
           !arg[strspn(arg, "-abcdefghijklmnopqrstuvwxyz0123456789_:V")];
}

bool is_listed(const char *list, const char *word, size_t length)
{
    for (; *list; list += strspn(list, ", ")) {
        const size_t listed = strcspn(list, ",");
        if (listed == length && !strncmp(list, word, length))
            return true;
        list += listed;
    }
    return false;
}
