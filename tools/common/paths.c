/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/paths.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/system.h"
#include "tools/common/console.h"
#include "tools/common/quote.h"

#define INSTALLED_FFMPEG "ffmpeg-vmaf-hip"

int add_absolute_path(VhText *text, const char *path)
{
    char folder[PATH_MAX];
    if (!vh_is_absolute(path)) {
        if (!getcwd(folder, sizeof folder))
            return vh_fail(&console, -ENOENT, "cannot tell the working folder: %s",
                           strerror(errno));
        vh_text_printf(text, *vh_file_name(folder) ? "%s/" : "%s", folder);
    }
    vh_text_add(text, path);
    return text->failed ? vh_out_of_memory(&console) : 0;
}

static bool is_in_folder(char path[PATH_MAX], const char *folder, size_t length, const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s%s%s" VH_PROGRAM_SUFFIX, (int)length, folder,
                    length && vh_is_separator(folder[length - 1]) ? "" : "/", name) < PATH_MAX &&
           access(path, X_OK) == 0;
}

static bool is_installed_on_path(void)
{
    char path[PATH_MAX];
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        const size_t length = strcspn(folder, VH_PATH_LIST_SEPARATOR);
        if (is_in_folder(path, folder, length, INSTALLED_FFMPEG))
            return true;
        folder += length + (folder[length] != '\0');
    }
    return false;
}

void find_ffmpeg(VhText *program)
{
    char self[PATH_MAX];
    char path[PATH_MAX];
    /* Beside an installed vmaf-hip, the plain name is the system's. */
    if (vh_program_folder(self) && (is_in_folder(path, self, strlen(self), INSTALLED_FFMPEG) ||
                                    is_in_folder(path, self, strlen(self), "ffmpeg")))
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
