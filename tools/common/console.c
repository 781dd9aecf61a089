/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/console.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/terminal.h"
#include "tools/common/commands.h"

static void print_message(void *opaque, VmafHipLevel level, const char *text)
{
    static const char *const prefixes[] = {
        [VMAFHIP_ERROR] = "vmaf-hip: ",
        [VMAFHIP_WARNING] = "vmaf-hip: warning: ",
        [VMAFHIP_INFO] = "",
    };
    (void)opaque;
    if (level != VMAFHIP_VERBOSE)
        vh_terminal_printf(stderr, "%s%s\n", prefixes[level], text);
}

const VmafHipMessages console = {.callback = print_message};

int check_written(const char *path, const VhOutputKind *kind, int status)
{
    if (status < 0)
        vh_message(&console, VMAFHIP_ERROR, "cannot write '%s': %s", path,
                   vh_output_error(kind, status));
    return status;
}

int usage_error(const char *command, const char *format, ...)
{
    char mistake[1024];
    va_list values;
    va_start(values, format);
    vh_vsnprintf(mistake, sizeof mistake, format, values);
    va_end(values);
    return vh_fail(&console, EXIT_USAGE, "%s\nTry 'vmaf-hip %s --help'.", mistake, command);
}

int option_error(int result, char **argv)
{
    const char *word = argv[optind - 1];
    if (result == ':')
        return usage_error(argv[0], "the option '%s' needs a value", word);
    if (optopt && strncmp(word, "--", 2) != 0)
        return usage_error(argv[0], "unknown option '-%c'", optopt);
    return usage_error(argv[0], "unknown option '%s'", word);
}
