/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A command's arguments and its terminal, all in UTF-8. */
#ifndef VH_BASE_TERMINAL_H
#define VH_BASE_TERMINAL_H

#include <stdio.h>

#include "base/message.h"

/* For the start of main. Returns its arguments, or NULL for lack of memory. */
char **vh_terminal_start(char **argv);

/* As fprintf, for text that may hold any script. */
void vh_terminal_printf(FILE *to, const char *format, ...) VH_PRINTF(2, 3);

/* The columns that the first character takes, or -1 if it is not printable; and its bytes. */
int vh_character_width(const char *text, size_t *length);

#endif
