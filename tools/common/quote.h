/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a user's text from being read as syntax by the shell or by FFmpeg. */
#ifndef VH_TOOLS_COMMON_QUOTE_H
#define VH_TOOLS_COMMON_QUOTE_H

#include "base/text.h"

/* Adds one word for a POSIX shell. A newline in it stays a newline, inside quotes. */
void quote_for_shell(VhText *command, const char *word);

/* Adds a path that FFmpeg takes for neither an option nor a protocol. It is not yet quoted. */
void add_ffmpeg_path(VhText *text, const char *path);

bool is_url(const char *name);

/* As add_ffmpeg_path, but "-" is stdin, and a URL stays one unless a file has that name. */
void add_ffmpeg_location(VhText *text, const char *name);
const char *path_of_location(const char *location);

/* Adds the value of a filter's option, escaped for the option list and for the graph. */
void quote_for_filter(VhText *graph, const char *value);

#endif
