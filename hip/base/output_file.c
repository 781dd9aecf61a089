/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/output_file.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

enum { MAX_LINKS = 40, MAX_DRAFT_NAMES = 1000, NEW_FILE_MODE = 0666, HEAD_SIZE = 1 << 16 };

struct VhOutputFile {
    const VhOutputKind *kind;
    int descriptor; /* -1 while a regular file waits to be replaced */
    bool trim_on_failure;
    off_t written;
    char target[PATH_MAX]; /* the path, with its links followed */
};

/* The descriptor that a path such as /dev/fd/1 stands for, or -1. */
static int named_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (!strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (!strcmp(path, "/dev/stderr"))
        return STDERR_FILENO;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        const size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) != 0)
            continue;
        char *end;
        const long number = strtol(path + length, &end, 10);
        if (end > path + length && !*end && number >= 0 && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

/* Unlike realpath, this follows a link to a file that is not there yet. */
static int follow_links(const char *path, char *target)
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return -ENAMETOOLONG;
    for (int i = 0; i < MAX_LINKS; i++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(target, link, sizeof link - 1);
        if (length <= 0 || named_descriptor(target) >= 0)
            return 0;
        link[length] = '\0';
        const int kept = vh_is_absolute(link) ? 0 : vh_folder_length(target);
        if (snprintf(target + kept, PATH_MAX - kept, "%s", link) >= PATH_MAX - kept)
            return -ENAMETOOLONG;
    }
    return -ELOOP;
}

/* Creates a hidden file beside the target, and returns its descriptor. */
static int create_draft(const char *target, char *draft)
{
    for (int i = 0; i < MAX_DRAFT_NAMES; i++) {
        if (snprintf(draft, PATH_MAX, "%.*s.vmaf_hip-%d-%d", vh_folder_length(target), target,
                     (int)getpid(), i) >= PATH_MAX)
            return -ENAMETOOLONG;
        const int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor >= 0 ? descriptor : -errno;
    }
    return -EEXIST;
}

static int check_creatable(const char *target)
{
    char draft[PATH_MAX];
    const int descriptor = create_draft(target, draft);
    if (descriptor < 0)
        return descriptor;
    close(descriptor);
    unlink(draft);
    return 0;
}

static int open_in_place(VhOutputFile *file, const char *path)
{
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, NEW_FILE_MODE);
    return file->descriptor < 0 ? -errno : 0;
}

/* Opening the name anew would empty a file that the shell opened, or lose its position. */
static int share_descriptor(VhOutputFile *file, int descriptor)
{
    file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (file->descriptor < 0)
        return -errno;
    return (fcntl(file->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY ? -EBADF : 0;
}

static bool has_content(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size;
}

static int check_kind(const VhOutputFile *file)
{
    if (!has_content(file->target))
        return 0;
    VhText head = {0};
    int status = vh_file_read(file->target, HEAD_SIZE, &head);
    const char *text = vh_text_string(&head);
    errno = 0;
    const bool is_own = file->kind->recognises(text + strspn(text, " \t\r\n"));
    status = errno == ENOMEM ? -ENOMEM : status;
    vh_text_free(&head);
    return is_own ? 0 : status == -ENOMEM || status == -EACCES ? status : -EEXIST;
}

static int prepare(VhOutputFile *file, const char *path, bool live)
{
    int status = *path ? follow_links(path, file->target) : -ENOENT;
    if (status < 0)
        return status;
    if (named_descriptor(file->target) >= 0)
        return share_descriptor(file, named_descriptor(file->target));

    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (!exists && errno != ENOENT)
        return -errno;
    status = check_kind(file);
    if (status < 0)
        return status;
    const bool regular = !exists || S_ISREG(about.st_mode);
    file->trim_on_failure = live && regular;
    if (live || !regular)
        return open_in_place(file, path);
    if (!exists)
        return check_creatable(file->target);
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0 ? -errno : 0;
}

int vh_output_open(VhOutputFile **file, const char *path, const VhOutputKind *kind, bool live)
{
    *file = calloc(1, sizeof **file);
    if (!*file)
        return -ENOMEM;
    (*file)->kind = kind;
    (*file)->descriptor = -1;
    const int status = prepare(*file, path, live);
    if (status < 0)
        vh_output_free(file);
    return status;
}

int vh_output_check(const char *path, const VhOutputKind *kind)
{
    struct stat about;
    VhOutputFile *file = NULL;
    const bool is_pipe = stat(path, &about) == 0 && S_ISFIFO(about.st_mode);
    const int status = is_pipe ? 0 : vh_output_open(&file, path, kind, false);
    vh_output_free(&file);
    return status;
}

static int write_all(int descriptor, const char *bytes, size_t count)
{
    while (count) {
        const ssize_t done = write(descriptor, bytes, count);
        if (done >= 0) {
            bytes += done;
            count -= done;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return -errno;
        }
    }
    return 0;
}

int vh_output_write(VhOutputFile *file, const char *bytes, size_t count)
{
    const int status = write_all(file->descriptor, bytes, count);
    if (status == 0)
        file->written += (off_t)count;
    else if (file->trim_on_failure && file->descriptor >= 0 &&
             ftruncate(file->descriptor, file->written) == 0)
        lseek(file->descriptor, file->written, SEEK_SET);
    return status;
}

/* Network file systems report a full disk only here. */
static int close_after(VhOutputFile *file, int status)
{
    if (close(file->descriptor) < 0 && errno != EINTR && status == 0)
        status = -errno;
    file->descriptor = -1;
    return status;
}

static int fill_draft(VhOutputFile *file, VhFill *fill, const void *context)
{
    struct stat earlier;
    const bool replaces = stat(file->target, &earlier) == 0;
    if (replaces)
        fchmod(file->descriptor, earlier.st_mode & ACCESSPERMS);
    int status = fill(file, context);
    /* Otherwise a crash could leave neither the old file nor the new. */
    if (status == 0 && replaces && fsync(file->descriptor) < 0 && errno != EINVAL)
        status = -errno;
    return close_after(file, status);
}

static int replace(VhOutputFile *file, VhFill *fill, const void *context)
{
    char draft[PATH_MAX];
    const int descriptor = create_draft(file->target, draft);
    if (descriptor < 0)
        return descriptor;
    file->descriptor = descriptor;
    int status = fill_draft(file, fill, context);
    if (status == 0 && rename(draft, file->target) < 0)
        status = -errno;
    if (status < 0)
        unlink(draft);
    return status;
}

/* A closed or sticky folder, or a single file mounted into a container. */
static bool forbids_replacing(int status)
{
    return status == -EACCES || status == -EPERM || status == -EBUSY || status == -EROFS;
}

int vh_output_complete(VhOutputFile *file, VhFill *fill, const void *context)
{
    if (file->descriptor < 0) {
        /* Another file may have appeared there since. */
        int status = check_kind(file);
        if (status < 0)
            return status;
        status = replace(file, fill, context);
        if (!forbids_replacing(status))
            return status;
        status = open_in_place(file, file->target);
        if (status < 0)
            return status;
    }
    return close_after(file, fill(file, context));
}

static int write_text(VhOutputFile *file, const void *context)
{
    const VhText *text = context;
    return text->failed ? -ENOMEM : vh_output_write(file, text->data, text->length);
}

int vh_output_complete_with(VhOutputFile *file, const VhText *content)
{
    return vh_output_complete(file, write_text, content);
}

bool vh_output_replaces(const VhOutputFile *file)
{
    return file->descriptor < 0 && has_content(file->target);
}

const char *vh_output_error(const VhOutputKind *kind, int status)
{
    return status == -EEXIST ? kind->refusal : strerror(-status);
}

void vh_output_free(VhOutputFile **file)
{
    if (*file && (*file)->descriptor >= 0)
        close((*file)->descriptor);
    free(*file);
    *file = NULL;
}
