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

#endif
