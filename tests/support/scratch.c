/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static char folder[4096];

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    perror(what);
    exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch_folder(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/vmaf_hip-test-XXXXXX", parent ? parent : "/tmp");
    require(mkdtemp(folder) && chdir(folder) == 0 && atexit(remove_folder) == 0, folder);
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
