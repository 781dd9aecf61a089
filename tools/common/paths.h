/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files, folders, and the ffmpeg that printed commands name. */
#ifndef VH_TOOLS_COMMON_PATHS_H
#define VH_TOOLS_COMMON_PATHS_H

#include "base/text.h"

/* Adds `path`, after the working folder if it is relative. Says why if it fails. */
int add_absolute_path(VhText *text, const char *path);

/* Adds the path of our ffmpeg beside this program, else a name for PATH to resolve. */
void find_ffmpeg(VhText *program);

/* Creates a folder, whose name is not empty, and those above it. Says why if it fails. */
int make_folders(const char *path);

/* Whether an input can be read only once: "-" for stdin, a pipe or a device. */
bool is_pipe(const char *location);

#endif
