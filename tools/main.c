/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vmaf-hip command: picks the subcommand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/terminal.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *purpose;
} commands[] = {
    {"score", score_command, "score encodes against their references, and compare them"},
    {"run", run_command, "run a program that uses libvmaf, with vmaf_hip in its place"},
    {"report", report_command, "draw logs as one self-contained web page"},
    {"plan", plan_command, "print the commands that score a title in chunks"},
    {"merge", merge_command, "join the chunks' logs into the log of a single run"},
    {"doctor", doctor_command, "list the GPUs, and check each against the CPU"},
};

#define N_COMMANDS (sizeof commands / sizeof *commands)

static int print_help(FILE *to, int status)
{
    (void)fputs("Usage: vmaf-hip COMMAND [ARGUMENT]...\n"
                "Companion of FFmpeg's vmaf_hip filter.\n\n",
                to);
    for (size_t i = 0; i < N_COMMANDS; i++)
        (void)fprintf(to, "  %-8s %s\n", commands[i].name, commands[i].purpose);
    (void)fputs(
        "\n'vmaf-hip COMMAND --help' describes one. 'vmaf-hip --version' gives the version.\n", to);
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return print_help(stderr, EXIT_USAGE);
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
        return print_help(stdout, EXIT_SUCCESS);
    if (!strcmp(argv[1], "--version")) {
        puts("vmaf-hip " VMAFHIP_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < N_COMMANDS; i++)
        if (!strcmp(argv[1], commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    return vh_fail(&console, EXIT_USAGE, "unknown command '%s'\nTry 'vmaf-hip --help'.", argv[1]);
}

int main(int argc, char **argv)
{
    argv = vh_terminal_start(argv);
    if (!argv)
        return vh_fail(&console, EXIT_FAILURE, "out of memory");
    for (argc = 0; argv[argc];)
        argc++;
    const int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return vh_fail(&console, EXIT_FAILURE, "cannot write to standard output: %s",
                       strerror(errno));
    return status;
}
