/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/utf16.h"

/* A stream with a byte order mark is converted in memory. */
enum { MOST_CONVERTED_BYTES = 1 << 30 };

bool vh_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int vh_make_folders(const char *path)
{
    char folder[PATH_MAX];
    for (size_t length = *path ? 1 : 0;; length++) {
        length += strcspn(path + length, VH_SEPARATORS);
        if (snprintf(folder, sizeof folder, "%.*s", (int)length, path) >= PATH_MAX)
            return -ENAMETOOLONG;
        /* On Windows, a path may begin with a server's name. */
        if (mkdir(folder, 0777) != 0 && errno != EEXIST && !(VH_ON_WINDOWS && path[length]))
            return -errno;
        if (!path[length])
            return 0;
    }
}

static int read_bytes(FILE *file, size_t limit, VhText *bytes)
{
    char block[16384];
    while (!bytes->failed && !feof(file) && !ferror(file)) {
        const size_t count = fread(block, 1, sizeof block, file), room = limit - bytes->length;
        vh_text_append(bytes, block, count < room ? count : room);
        if (count > room)
            return -EFBIG;
    }
    return bytes->failed ? -ENOMEM : ferror(file) ? -errno : 0;
}

static int read_text(FILE *file, size_t limit, VhText *text)
{
    const int status = read_bytes(file, limit, text);
    const char *start = vh_text_string(text);
    if (text->data && !strncmp(start, "\xef\xbb\xbf", 3))
        memmove(text->data, start + 3, (text->length -= 3) + 1);
    else if (!strncmp(start, "\xff\xfe", 2) || !strncmp(start, "\xfe\xff", 2))
        return vh_convert_from_utf16(text) ?: status;
    return status;
}

int vh_file_read(const char *path, size_t limit, VhText *text)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return -errno;
    const int status = read_text(file, limit, text);
    (void)fclose(file);
    return status;
}

FILE *vh_file_open(const char *path)
{
    FILE *file = fopen(path, "rbe");
    const int first = file ? getc(file) : EOF;
    if (first == EOF || ungetc(first, file) < 0xef)
        return file;
    VhText text = {0};
    const int status = read_text(file, MOST_CONVERTED_BYTES, &text);
    (void)fclose(file);
    errno = -status;
    file = status < 0 ? NULL : fmemopen(NULL, text.length + 1, "w+");
    if (file) {
        (void)fwrite(vh_text_string(&text), 1, text.length, file);
        (void)fseek(file, 0, SEEK_SET);
    }
    vh_text_free(&text);
    return file;
}
