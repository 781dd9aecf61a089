/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The subcommands of vmaf-hip. argv[0] is the subcommand's name, and each returns an exit status.
 */
#ifndef VH_TOOLS_COMMON_COMMANDS_H
#define VH_TOOLS_COMMON_COMMANDS_H

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
enum { EXIT_USAGE = 2, EXIT_GATE_MISSED = 3 };

int score_command(int argc, char **argv);
int run_command(int argc, char **argv);
int report_command(int argc, char **argv);
int plan_command(int argc, char **argv);
int merge_command(int argc, char **argv);
int doctor_command(int argc, char **argv);

#endif
