/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/mem.h"
#include "libavutil/thread.h"

#include "vmaf_hip_files.h"
#include "vmaf_hip_log_name.h"

#define MAX_LINKS 40

#ifdef _WIN32
#undef PATH_MAX
#define PATH_MAX 4096
#endif

typedef struct Claim {
    struct Claim *next;
    const void *owner;
    char file[PATH_MAX];
} Claim;

static AVMutex mutex = AV_MUTEX_INITIALIZER;
static Claim *claims;

/* One spelling for all the paths that lead to a file, which need not exist yet. */
#ifdef _WIN32
static void resolve(const char *path, char *file)
{
    wchar_t *wide = NULL;

    if (get_extended_win32_path(path, &wide) < 0 || !wide ||
        !WideCharToMultiByte(CP_UTF8, 0, CharUpperW(wide), -1, file, PATH_MAX, NULL, NULL))
        av_strlcpy(file, path, PATH_MAX);
    av_free(wide);
}
#else
static void resolve(const char *path, char *file)
{
    char pending[PATH_MAX], link[PATH_MAX];

    av_strlcpy(pending, path, sizeof(pending));
    for (int i = 0; i < MAX_LINKS; i++) {
        char *slash = strrchr(pending, '/');
        size_t folder_length = slash ? slash + 1 - pending : 0;
        ssize_t length = readlink(pending, link, sizeof(link) - 1);

        if (length <= 0) {
            av_strlcpy(link, pending, folder_length + 1);
            if (!realpath(folder_length ? link : ".", file))
                av_strlcpy(file, link, PATH_MAX);
            av_strlcatf(file, PATH_MAX, "/%s", pending + folder_length);
            return;
        }
        link[length] = '\0';
        pending[link[0] == '/' ? 0 : folder_length] = '\0';
        av_strlcat(pending, link, sizeof(pending));
    }
    av_strlcpy(file, path, PATH_MAX);
}
#endif

/* Returns whether the file was free. */
static bool try_claim(Claim *claim, const char *path)
{
    const Claim *other;

    resolve(path, claim->file);
    ff_mutex_lock(&mutex);
    for (other = claims; other && strcmp(other->file, claim->file) != 0;)
        other = other->next;
    if (!other) {
        claim->next = claims;
        claims = claim;
    }
    ff_mutex_unlock(&mutex);
    return !other;
}

void ff_vmaf_hip_release_logs(const void *owner)
{
    ff_mutex_lock(&mutex);
    for (Claim **link = &claims; *link;) {
        Claim *claim = *link;

        if (claim->owner == owner) {
            *link = claim->next;
            av_free(claim);
        } else {
            link = &claim->next;
        }
    }
    ff_mutex_unlock(&mutex);
}

static bool is_stream(const char *path)
{
    const VmafHipFile file = vmaf_hip_look_at(path);

    /* These may lead to a plain file, but there is no place beside them for another. */
    if (av_strstart(path, "/dev/std", NULL) || av_strstart(path, "/dev/fd/", NULL) ||
        av_strstart(path, "/proc/", NULL))
        return true;
    return file.exists && !file.is_regular;
}

static char *insert_part(const char *path, int part)
{
    const char *dot = strrchr(av_basename(path), '.');
    const char *extension = dot && *path ? dot : path + strlen(path);

    return av_asprintf("%.*s.%d%s", (int)(extension - path), path, part, extension);
}

static char *insert_number(const char *pattern, int number)
{
    AVBPrint text;
    const char *mark;
    char *path;

    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (; number >= 0 && (mark = strstr(pattern, "%d")); pattern = mark + 2)
        av_bprintf(&text, "%.*s%d", (int)(mark - pattern), pattern, number);
    av_bprintf(&text, "%s", pattern);
    path = av_bprint_is_complete(&text) ? av_strdup(text.str) : NULL;
    av_bprint_finalize(&text, NULL);
    return path;
}

char *ff_vmaf_hip_claim_log(const void *owner, const char *pattern, int number, bool *renamed)
{
    char *wanted = insert_number(pattern, number), *path;
    Claim *claim;

    *renamed = false;
    /* Paths so long that they could be cut short would all look alike. */
    if (!wanted || is_stream(wanted) || strlen(wanted) > PATH_MAX / 2)
        return wanted;
    claim = av_mallocz(sizeof(*claim));
    path = claim ? av_strdup(wanted) : NULL;
    if (path)
        claim->owner = owner;
    for (int part = 1; path && !try_claim(claim, path); part++) {
        av_free(path);
        path = insert_part(wanted, part);
        *renamed = true;
    }
    if (!path)
        av_free(claim);
    av_free(wanted);
    return path;
}
