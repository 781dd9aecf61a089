/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/paths.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "tools/common/console.h"
#include "tools/common/quote.h"

#define INSTALLED_FFMPEG "ffmpeg-vmaf-hip"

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

static bool is_in_folder(char path[PATH_MAX], const char *folder, size_t length, const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           access(path, X_OK) == 0;
}

static bool is_installed_on_path(void)
{
    char path[PATH_MAX];
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        const size_t length = strcspn(folder, ":");
        if (is_in_folder(path, folder, length, INSTALLED_FFMPEG))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

void find_ffmpeg(VhText *program)
{
    char self[PATH_MAX];
    char path[PATH_MAX];
    const char *slash = realpath("/proc/self/exe", self) ? strrchr(self, '/') : NULL;
    /* Beside an installed vmaf-hip, the plain name is the system's. */
    if (slash && (is_in_folder(path, self, slash - self, INSTALLED_FFMPEG) ||
                  is_in_folder(path, self, slash - self, "ffmpeg")))
        vh_text_add(program, path);
    else
        vh_text_add(program, is_installed_on_path() ? INSTALLED_FFMPEG : "ffmpeg");
}

int make_folders(const char *path)
{
    const int status = vh_make_folders(path);
    return status < 0 ? vh_fail(&console, status, "cannot create '%s': %s", path, strerror(-status))
                      : 0;
}

bool is_pipe(const char *location)
{
    struct stat about;
    return !strcmp(location, "-") || (stat(path_of_location(location), &about) == 0 &&
                                      (S_ISFIFO(about.st_mode) || S_ISCHR(about.st_mode)));
}
