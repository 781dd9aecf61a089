/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The subcommands' messages on stderr. */
#ifndef VH_TOOLS_COMMON_CONSOLE_H
#define VH_TOOLS_COMMON_CONSOLE_H

#include "base/output_file.h"

/* For vh_message and vh_fail. Errors and warnings get the program's name; verbose ones are dropped.
 */
extern const VmafHipMessages console;

/* Passes on the status of a vh_output call, and says why if it is a failure. */
int check_written(const char *path, const VhOutputKind *kind, int status);

/* Prints the mistake, points to the --help of `command`, and returns EXIT_USAGE. */
int usage_error(const char *command, const char *format, ...) VH_PRINTF(2, 3);

/* The same for getopt_long's '?' or ':'. Its option string must start with a colon. */
int option_error(int result, char **argv);

#endif
