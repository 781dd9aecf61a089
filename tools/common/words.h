/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program's arguments, and the cause in what FFmpeg's programs say. */
#ifndef VH_TOOLS_COMMON_WORDS_H
#define VH_TOOLS_COMMON_WORDS_H

#include "tools/common/programs.h"

/* Adds each of the NULL-ended words as an item. */
void add_words(VhText *words, ...) __attribute__((sentinel));
void add_all_words(VhText *words, const VhText *more);
/* Those between the spaces of a line. */
void add_split_words(VhText *words, const char *line);

/* `list` has the form "a, b, c", with or without the spaces. */
bool is_listed(const char *list, const char *word, size_t length);

/* As run_quietly. `take_line` may be NULL. */
int run_words(const VhText *words, TakeLine *take_line, void *context, VhText *said);

/* As one line for a shell. */
void add_as_command(VhText *line, const VhText *words);

/* Adds the first error of a run with -v level+..., the filter's before any other, without FFmpeg's
 * prefixes. */
void add_cause(VhText *cause, const VhText *said);

#endif
