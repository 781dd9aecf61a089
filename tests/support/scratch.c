/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/scratch.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

static char folder[4096];

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    perror(what);
    exit(EXIT_FAILURE);
}

static int is_own(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are */
static void remove_all(const char *path)
{
    struct dirent **entries = NULL;
    const int count = unlink(path) == 0 ? 0 : scandir(path, &entries, is_own, NULL);
    for (int i = 0; i < count; i++) {
        char below[PATH_MAX];
        (void)snprintf(below, sizeof below, "%s/%s", path, entries[i]->d_name);
        remove_all(below);
        free(entries[i]);
    }
    free((void *)entries);
    rmdir(path);
}

static void remove_folder(void)
{
    require(chdir("..") == 0, folder);
    remove_all(folder);
}

void enter_scratch_folder(void)
{
    const char *parent = getenv(VH_ON_WINDOWS ? "TEMP" : "TMPDIR");
    int status = -1;
    for (int i = 0; status && (!i || errno == EEXIST); i++) {
        (void)snprintf(folder, sizeof folder, "%s/vmaf_hip-test-%d-%d", parent ? parent : "/tmp",
                       (int)getpid(), i);
        status = mkdir(folder, 0700);
    }
    require(status == 0 && chdir(folder) == 0 && atexit(remove_folder) == 0, folder);
}

void save_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    require(file != NULL, path);
    const size_t written = fwrite(bytes, 1, size, file);
    require(fclose(file) == 0 && written == size, path);
}

void save_text(const char *path, const char *text)
{
    save_bytes(path, text, strlen(text));
}

static VhText *next_text(void)
{
    static VhText texts[2];
    static int turn;
    turn = !turn;
    vh_text_clear(&texts[turn]);
    return &texts[turn];
}

const char *saved_text(const char *path)
{
    VhText *text = next_text();
    const int status = vh_file_read(path, SIZE_MAX / 4, text);
    require(status == 0 || status == -ENOENT, path);
    return vh_text_string(text);
}

const char *replaced(const char *text, const char *from, const char *to)
{
    const char *at = strstr(text, from);
    require(at != NULL, from);
    VhText *result = next_text();
    vh_text_printf(result, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
    return vh_text_string(result);
}
