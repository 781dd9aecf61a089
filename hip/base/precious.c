/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/precious.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_SIZE = 16384, LONGEST_PLAIN_LINE = 4096 };

/* Each list ends with NULL. */
static const char *const our_starts[] = {"<VMAF",           "Frame,",   "{0}{", "<!doctype html",
                                         "file,reference,", "| file |", NULL};
static const char *const our_members[] = {"\"frameNum\"", "\"frames\"",   "\"encodes\"",
                                          "<VMAF ",       "<testsuites>", NULL};
static const char *const model_marks[] = {"model_dict", "param_dict", "svm_type", NULL};
/* Pictures and playlists that start as text. */
static const char *const media_starts[] = {
    "YUV4MPEG2", "#EXTM3U", "ffconcat", "#?RADIANCE", "/* XPM", "P1\n", "P2\n", "P3\n", "P4\n",
    "P5\n",      "P6\n",    "P7\n",     "P1 ",        "P2 ",    "P3 ",  "P5 ",  "P6 ",  NULL,
};
static const char *const media_marks[] = {"<svg", "<MPD", "<CompositionPlaylist", NULL};
/* Raw video can look like anything, and an encode that has just been opened is empty. */
static const char *const media_extensions[] = {
    ".yuv", ".y4m",  ".raw",  ".rgb", ".gray", ".nv12", ".p010", ".mp4",  ".m4v", ".mov",
    ".mkv", ".webm", ".avi",  ".ts",  ".m2ts", ".mpg",  ".mxf",  ".nut",  ".ivf", ".obu",
    ".flv", ".264",  ".h264", ".265", ".hevc", ".png",  ".jpg",  ".jpeg", NULL,
};

typedef struct Head {
    char bytes[HEAD_SIZE + 1];
    size_t size;
} Head;

/* Keeps the low bytes of UTF-16, as Windows' tools save a log. That is enough to know it by. */
static void narrow(Head *head)
{
    const bool little = !strncmp(head->bytes, "\xff\xfe", 2);
    if (!little && strncmp(head->bytes, "\xfe\xff", 2) != 0)
        return;
    head->size = head->size / 2 - 1;
    for (size_t i = 0; i < head->size; i++)
        head->bytes[i] = head->bytes[2 * i + 3 - little];
    head->bytes[head->size] = '\0';
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    text += strspn(text, "\xef\xbb\xbf \t\r\n");
    for (; *starts; starts++)
        if (!strncasecmp(text, *starts, strlen(*starts)))
            return true;
    return false;
}

static bool has_any(const char *text, const char *const *marks)
{
    for (; *marks; marks++)
        if (strstr(text, *marks))
            return true;
    return false;
}

static bool has_media_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const char *const *extension = media_extensions; dot && *extension; extension++)
        if (!strcasecmp(dot, *extension))
            return true;
    return false;
}

static bool has_control_bytes(const Head *head)
{
    for (size_t i = 0; i < head->size; i++)
        if (!head->bytes[i] ||
            ((uint8_t)head->bytes[i] < ' ' && !strchr("\t\r\n\f\033", head->bytes[i])))
            return true;
    return false;
}

static VhPrecious judge(const Head *head, const char *path)
{
    const char *text = head->bytes;
    if (starts_with_any(text, our_starts))
        return VH_REPLACEABLE;
    if (has_control_bytes(head) || starts_with_any(text, media_starts))
        return has_any(text, model_marks) ? VH_HOLDS_MODEL : VH_HOLDS_MEDIA;
    if (has_any(text, our_members))
        return VH_REPLACEABLE;
    if (has_any(text, model_marks))
        return VH_HOLDS_MODEL;
    const bool has_lines = strcspn(text, "\n") < LONGEST_PLAIN_LINE || *text == '{';
    return has_lines && !has_any(text, media_marks) && !has_media_extension(path) ? VH_REPLACEABLE
                                                                                  : VH_HOLDS_MEDIA;
}

VhPrecious vh_precious_content(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return VH_REPLACEABLE;
    Head head = {0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        const ssize_t count = read(descriptor, head.bytes, HEAD_SIZE);
        head.size = count > 0 ? count : 0;
        close(descriptor);
    }
    narrow(&head);
    return judge(&head, path);
}
