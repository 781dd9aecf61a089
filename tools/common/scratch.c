/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/scratch.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/console.h"

int make_scratch_folder(char folder[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    vh_snprintf(folder, PATH_MAX, "%s/vmaf-hip-XXXXXX", parent);
    if (!mkdtemp(folder))
        return vh_fail(&console, -EIO, "cannot make a folder in '%s' (TMPDIR): %s", parent,
                       strerror(errno));
    return 0;
}

void remove_scratch_folder(const char *folder)
{
    DIR *files = opendir(folder);
    const int descriptor = files ? dirfd(files) : -1;
    for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(files));)
        unlinkat(descriptor, entry->d_name, 0);
    if (files)
        closedir(files);
    rmdir(folder);
}
