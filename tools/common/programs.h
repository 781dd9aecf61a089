/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding and running FFmpeg's programs. */
#ifndef VH_TOOLS_COMMON_PROGRAMS_H
#define VH_TOOLS_COMMON_PROGRAMS_H

#include "base/text.h"

/* Adds `path`, after the working folder if it is relative. Says why if it fails. */
int add_absolute_path(VhText *text, const char *path);

/* Adds the path of NAME-vmaf-hip or NAME beside this program, else a name for PATH to resolve. */
void find_program(VhText *program, const char *name);

/*
 * Runs a program, with no shell, and hands over each line that it prints. It shares our standard
 * error. Says why if it fails, except that it only passes on a failure of `take_line`.
 */
typedef int TakeLine(void *context, const char *line);
int read_program(const char *const *argv, TakeLine *take_line, void *context);

/*
 * The same, but it says nothing: `said` gets the end of the program's standard error, or why it
 * could not run. Returns its exit status, or -1 if it has none. Any thread may call it.
 */
int run_quietly(const char *const *argv, TakeLine *take_line, void *context, VhText *said);

/* From now on SIGINT, SIGTERM and SIGHUP ask the programs of run_quietly to stop, and not us. */
void pass_signals_on(void);
bool was_interrupted(void);

/* ffprobe's compact lines are "section|name=value|...". Gives the rest from the value on, or "". */
const char *field_in(const char *line, const char *name);
bool starts_with_word(const char *text, const char *word);

/* Creates a folder, whose name is not empty, and those above it. Says why if it fails. */
int make_folders(const char *path);

#endif
