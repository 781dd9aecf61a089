/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program's arguments, as the items of a text. */
#ifndef VH_TOOLS_COMMON_ARGV_H
#define VH_TOOLS_COMMON_ARGV_H

#include "base/text.h"

/* Adds the arguments up to a NULL. */
void argv_add(VhText *argv, ...) __attribute__((sentinel));
void argv_append(VhText *argv, const VhText *more);

/* Splits input flags at spaces, but not within '...' or "...". Returns an exit status. */
int split_flags(VhText *argv, const char *line, const char *command);

/* What follows the last `flag`, or NULL. */
const char *argv_value(const VhText *argv, const char *flag);

/* Adds the arguments as one line, quoted for a shell. */
void add_as_command(VhText *line, const VhText *argv);

/* Whether it has the form of one of ffmpeg's flags, and so is no secret. */
bool is_flag(const char *arg);

/* `list` has the form "a, b, c", with or without the spaces. */
bool is_listed(const char *list, const char *word, size_t length);

#endif
