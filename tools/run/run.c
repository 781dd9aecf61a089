/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip run: starts a program with our libvmaf ahead of the system's. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system.h"
#include "base/text.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"

#define LIBRARY "libvmaf.so.3"

/* As env(1) has them. */
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static const char help[] =
    "Usage: vmaf-hip run PROGRAM [ARGUMENT]...\n"
    "Runs a program that loads " LIBRARY ", with vmaf_hip in that library's place.\n"
    "A program that has libvmaf built in keeps using its own.\n\n"
    "  --folder  print the folder of our " LIBRARY ", and run nothing\n"
    "  -h, --help\n\n"
    "Environment:\n"
    "  VMAF_HIP_BACKEND     auto (default), gpu, hip, cuda or cpu\n"
    "  VMAF_HIP_DEVICE      a GPU's index, or best (default)\n"
    "  VMAF_HIP_COLOUR      tags for colour metrics, such as matrix=bt2020nc:transfer=pq\n"
    "  VMAF_HIP_FRAME_RATE  for xpsnr and cvvdp\n\n"
    "Example:\n"
    "  vmaf-hip run ffmpeg -i distorted.mp4 -i reference.mov -lavfi libvmaf -f null -\n";

#ifdef _WIN32
static int start(char **program, bool wants_folder)
{
    (void)program, (void)wants_folder;
    return vh_fail(&console, EXIT_OWN_FAILURE,
                   "there is no " LIBRARY " for Windows. Give the program our ffmpeg.exe instead.");
}
#else
static bool find_library_folder(char folder[PATH_MAX])
{
    /* From this program's folder: as it is built, then as it is installed. */
    static const char *const places[] = {"libvmaf", "../lib/vmaf-hip"};
    char self[PATH_MAX], path[PATH_MAX];
    const bool has_self = vh_program_folder(self);
    for (size_t i = 0; has_self && i < sizeof places / sizeof *places; i++) {
        if (snprintf(path, PATH_MAX, "%s%s/" LIBRARY, self, places[i]) >= PATH_MAX ||
            access(path, R_OK) != 0)
            continue;
        *strrchr(path, '/') = '\0';
        return realpath(path, folder) != NULL;
    }
    return false;
}

static int put_first(const char *folder)
{
    if (strpbrk(folder, ":;"))
        return vh_fail(&console, -EINVAL,
                       "the loader cannot be pointed to '%s', whose name has a ':' or a ';'",
                       folder);
    const char *others = getenv("LD_LIBRARY_PATH");
    VhText path = {0};
    vh_text_add(&path, folder);
    /* An empty entry would mean the working folder. */
    if (others && *others)
        vh_text_printf(&path, ":%s", others);
    const bool failed = path.failed || setenv("LD_LIBRARY_PATH", path.data, true) != 0;
    vh_text_free(&path);
    return failed ? vh_out_of_memory(&console) : 0;
}

static int start(char **program, bool wants_folder)
{
    char folder[PATH_MAX];
    if (!find_library_folder(folder))
        return vh_fail(&console, EXIT_OWN_FAILURE,
                       "our " LIBRARY " is neither in ../lib/vmaf-hip nor in libvmaf, seen from "
                       "this program's folder. `make install` puts it there.");
    if (wants_folder) {
        puts(folder);
        return EXIT_SUCCESS;
    }
    if (put_first(folder) < 0)
        return EXIT_OWN_FAILURE;
    execvp(*program, program);
    const int error = errno;
    return vh_fail(&console, error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN,
                   "cannot run '%s': %s", *program, strerror(error));
}
#endif

int run_command(int argc, char **argv)
{
    const char *first = argc > 1 ? argv[1] : "";
    const bool wants_folder = !strcmp(first, "--folder");
    char **program = argv + 1 + !strcmp(first, "--");
    if (!strcmp(first, "--help") || !strcmp(first, "-h")) {
        (void)fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    if (*first == '-' && !wants_folder && program == argv + 1)
        return usage_error("run", "unknown option '%s'", first);
    if (wants_folder && argc > 2)
        return usage_error("run", "--folder takes no program");
    if (!*program)
        return usage_error("run", "name a program to run");
    return start(program, wants_folder);
}
