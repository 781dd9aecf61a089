/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/quote.h"

#include <string.h>
#include <unistd.h>

void quote_for_shell(VhText *command, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:,";
    if (*word && !word[strspn(word, plain)]) {
        vh_text_add(command, word);
        return;
    }
    vh_text_add(command, "'");
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            vh_text_add(command, "'\\''");
        else
            vh_text_append(command, c, 1);
    }
    vh_text_add(command, "'");
}

void add_ffmpeg_path(VhText *text, const char *path)
{
    if (*path == '-' || strchr(path, ':'))
        vh_text_add(text, "file:");
    vh_text_add(text, path);
}

bool is_url(const char *name)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    return length &&
           (!strncmp(name + length, "://", 3) || !strncmp(name, "concat:", strlen("concat:")));
}

void add_ffmpeg_location(VhText *text, const char *name)
{
    if (!strcmp(name, "-") || (is_url(name) && access(name, F_OK) != 0))
        vh_text_add(text, name);
    else
        add_ffmpeg_path(text, name);
}

const char *path_of_location(const char *location)
{
    return location + (strncmp(location, "file:", strlen("file:")) ? 0 : strlen("file:"));
}

void quote_for_filter(VhText *graph, const char *value)
{
    for (const char *c = value; *c; c++) {
        /* Each level also trims white space from the ends. */
        if (strchr("\\' \t\r\n", *c))
            vh_text_add(graph, "\\\\\\");
        else if (*c == ':')
            vh_text_add(graph, "\\\\");
        else if (strchr("[],;", *c))
            vh_text_add(graph, "\\");
        vh_text_append(graph, c, 1);
    }
}
