/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/programs.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/console.h"

/* FFmpeg's programs are installed with this after their names. */
#define INSTALLED_SUFFIX "-vmaf-hip"

int add_absolute_path(VhText *text, const char *path)
{
    char folder[PATH_MAX];
    if (*path != '/') {
        if (!getcwd(folder, sizeof folder))
            return vh_fail(&console, -ENOENT, "cannot tell the working folder: %s",
                           strerror(errno));
        vh_text_printf(text, "%s/", strcmp(folder, "/") != 0 ? folder : "");
    }
    vh_text_add(text, path);
    return text->failed ? vh_out_of_memory(&console) : 0;
}

static bool is_in_folder(char path[PATH_MAX], const char *folder, size_t length, const char *name,
                         const char *suffix)
{
    return snprintf(path, PATH_MAX, "%.*s/%s%s", (int)length, folder, name, suffix) < PATH_MAX &&
           access(path, X_OK) == 0;
}

static bool is_installed_on_path(const char *name)
{
    char path[PATH_MAX];
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        const size_t length = strcspn(folder, ":");
        if (is_in_folder(path, folder, length, name, INSTALLED_SUFFIX))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

void find_program(VhText *program, const char *name)
{
    char self[PATH_MAX];
    char path[PATH_MAX];
    const char *slash = realpath("/proc/self/exe", self) ? strrchr(self, '/') : NULL;
    /* The suffix goes first: beside an installed vmaf-hip, the plain name is the system's. */
    if (slash && (is_in_folder(path, self, slash - self, name, INSTALLED_SUFFIX) ||
                  is_in_folder(path, self, slash - self, name, "")))
        vh_text_add(program, path);
    else
        vh_text_printf(program, "%s%s", name, is_installed_on_path(name) ? INSTALLED_SUFFIX : "");
}

/* Returns 0 or a positive errno, as posix_spawn does. */
static int spawn(pid_t *child, const char *const *argv, int output)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Closes `input`, which ends a child that has more to say. */
static int read_lines(int input, TakeLine *take_line, void *context)
{
    FILE *stream = fdopen(input, "r");
    if (!stream) {
        close(input);
        return vh_out_of_memory(&console);
    }
    char *line = NULL;
    size_t capacity = 0;
    int status = 0;
    while (status == 0 && getline(&line, &capacity, stream) >= 0)
        status = take_line(context, line);
    free(line);
    (void)fclose(stream);
    return status;
}

int read_program(const char *const *argv, TakeLine *take_line, void *context)
{
    int ends[2];
    pid_t child;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return vh_fail(&console, -EIO, "cannot run '%s': %s", argv[0], strerror(errno));
    const int error = spawn(&child, argv, ends[1]);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return vh_fail(&console, -error, "cannot run '%s': %s", argv[0], strerror(error));
    }
    const int status = read_lines(ends[0], take_line, context);
    int ending = 0;
    if ((waitpid(child, &ending, 0) < 0 || ending != 0) && status == 0)
        return vh_fail(&console, -EIO, "'%s' failed", argv[0]);
    return status;
}
