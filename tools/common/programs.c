/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/programs.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "tools/common/console.h"
#include "tools/common/secrets.h"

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

/* Returns 0 or a positive errno, as posix_spawn does. `errors` may be -1. */
static int spawn(pid_t *child, const char *const *argv, int output, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    posix_spawnattr_init(&attributes);
    /* In a group of its own, it gets a Ctrl-C once, from us. A second one would cost its logs. */
    if (errors >= 0) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        error = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    }
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(child, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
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
    const int error = spawn(&child, argv, ends[1], -1);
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

enum { MOST_CHILDREN = 256, MOST_SAID = 1 << 16 };
static _Atomic pid_t children[MOST_CHILDREN];
static atomic_bool interrupted;

static void interrupt_children(int signal)
{
    (void)signal;
    const int kept = errno;
    interrupted = true;
    for (int i = 0; i < MOST_CHILDREN; i++) {
        const pid_t child = children[i];
        if (child)
            kill(child, SIGINT);
    }
    errno = kept;
}

void pass_signals_on(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action;
        /* Under nohup, one stays ignored. */
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            continue;
        action = (struct sigaction){.sa_handler = interrupt_children, .sa_flags = SA_RESTART};
        sigaction(signals[i], &action, NULL);
    }
}

bool was_interrupted(void)
{
    return interrupted;
}

static int watch(pid_t child, int output, TakeLine *take_line, void *context)
{
    int place = 0;
    for (pid_t none = 0; !atomic_compare_exchange_strong(&children[place], &none, child); none = 0)
        place = (place + 1) % MOST_CHILDREN;
    if (interrupted)
        kill(child, SIGINT);
    read_lines(output, take_line, context);
    siginfo_t ending = {0};
    waitid(P_PID, child, &ending, WEXITED | WNOWAIT);
    children[place] = 0;
    waitpid(child, NULL, 0);
    return ending.si_code == CLD_EXITED ? ending.si_status : -ending.si_status;
}

static void add_end_of_file(VhText *text, int descriptor)
{
    char block[4096];
    off_t at = lseek(descriptor, 0, SEEK_END) - MOST_SAID;
    at = at < 0 ? 0 : at;
    VhText said = {0};
    for (ssize_t count; (count = pread(descriptor, block, sizeof block, at)) > 0; at += count)
        vh_text_append(&said, block, count);
    add_public_text(text, vh_text_string(&said));
    vh_text_free(&said);
}

int run_quietly(const char *const *argv, TakeLine *take_line, void *context, VhText *said)
{
    int ends[2] = {-1, -1}, status = -1;
    pid_t child = 0;
    const int errors = memfd_create("stderr", MFD_CLOEXEC);
    int error = errors < 0 || pipe2(ends, O_CLOEXEC) != 0 ? errno : 0;
    if (!error) {
        error = spawn(&child, argv, ends[1], errors);
        close(ends[1]);
        if (error)
            close(ends[0]);
    }
    if (error) {
        vh_text_printf(said, "cannot run '%s': %s\n", argv[0], strerror(error));
    } else {
        status = watch(child, ends[0], take_line, context);
        add_end_of_file(said, errors);
        if (status < 0)
            vh_text_printf(said, "[fatal] '%s' was ended by a signal: %s\n", argv[0],
                           strsignal(-status));
    }
    if (errors >= 0)
        close(errors);
    return status < 0 ? -1 : status;
}

const char *field_in(const char *line, const char *name)
{
    const size_t length = strlen(name);
    for (const char *bar = strchr(line, '|'); bar; bar = strchr(bar + 1, '|'))
        if (!strncmp(bar + 1, name, length) && bar[1 + length] == '=')
            return bar + length + 2;
    return "";
}

bool starts_with_word(const char *text, const char *word)
{
    return strcspn(text, "|,\n") == strlen(word) && !strncmp(text, word, strlen(word));
}

int make_folders(const char *path)
{
    const int status = vh_make_folders(path);
    return status < 0 ? vh_fail(&console, status, "cannot create '%s': %s", path, strerror(-status))
                      : 0;
}
