/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files for a test to play with. A failure here ends the program. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

/* Moves into a new, empty folder, which is removed when the program exits. */
void enter_scratch_folder(void);

void save_bytes(const char *path, const void *bytes, size_t size);
void save_text(const char *path, const char *text);

/* "" if there is no such file. The text lasts until the next call but one. */
const char *saved_text(const char *path);

/* `text` with the first `from` in it, which must be there, replaced. Lasts as saved_text does. */
const char *replaced(const char *text, const char *from, const char *to);

/* Just enough for a log to replace. */
#define EARLIER_LOG "<VMAF version=\"earlier\"/>"

#endif
