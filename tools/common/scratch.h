/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A folder of our own for passing files, under TMPDIR. */
#ifndef VH_TOOLS_COMMON_SCRATCH_H
#define VH_TOOLS_COMMON_SCRATCH_H

#include <limits.h>

/* Says why if it fails. */
int make_scratch_folder(char folder[PATH_MAX]);
void remove_scratch_folder(const char *folder);

#endif
