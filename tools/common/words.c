/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/words.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/quote.h"

void add_words(VhText *words, ...)
{
    va_list list;
    va_start(list, words);
    for (const char *word; (word = va_arg(list, const char *));) {
        vh_text_add(words, word);
        vh_text_end_item(words);
    }
    va_end(list);
}

void add_all_words(VhText *words, const VhText *more)
{
    for (const char *word = NULL; (word = vh_text_next_item(more, word));)
        add_words(words, word, NULL);
    words->failed |= more->failed;
}

void add_split_words(VhText *words, const char *line)
{
    for (size_t length; (length = strcspn(line += strspn(line, " "), " ")); line += length) {
        vh_text_append(words, line, length);
        vh_text_end_item(words);
    }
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

static int ignore_line(void *context, const char *line)
{
    (void)context;
    (void)line;
    return 0;
}

int run_words(const VhText *words, TakeLine *take_line, void *context, VhText *said)
{
    const char **argv = (const char **)calloc(words->length + 1, sizeof *argv);
    int status = -1;
    if (argv && !words->failed) {
        for (int i = 0; (argv[i] = vh_text_next_item(words, i ? argv[i - 1] : NULL));)
            i++;
        status = run_quietly(argv, take_line ? take_line : ignore_line, context, said);
    } else {
        vh_text_add(said, "out of host memory\n");
    }
    free((void *)argv);
    return status;
}

void add_as_command(VhText *line, const VhText *words)
{
    for (const char *word = NULL; (word = vh_text_next_item(words, word));) {
        vh_text_add(line, word == words->data ? "" : " ");
        quote_for_shell(line, word);
    }
}

/* The text of the first error from `from` on, or NULL. */
static const char *next_error(const char *from)
{
    const char *error = strstr(from, "[error] "), *fatal = strstr(from, "[fatal] ");
    const char *first = error && (!fatal || error < fatal) ? error : fatal;
    return first ? first + strlen("[error] ") : NULL;
}

static bool is_the_filters(const char *all, const char *error)
{
    const char *start = error;
    while (start > all && start[-1] != '\n')
        start--;
    return !strncmp(start, "[Parsed_vmaf_hip", strlen("[Parsed_vmaf_hip"));
}

void add_cause(VhText *cause, const VhText *said)
{
    const char *all = vh_text_string(said), *first = next_error(all), *chosen = first;
    while (chosen && !is_the_filters(all, chosen))
        chosen = next_error(chosen);
    if (!chosen)
        chosen = first ? first : all;
    vh_text_append(cause, chosen, strcspn(chosen, "\n"));
}
