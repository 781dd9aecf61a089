/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that take a path. */
#include <dirent.h>
#include <wchar.h>

#include "base/windows/wide.h"

#define DEVICES L"\\\\.\\"
#define PIPES DEVICES L"pipe\\"

static bool starts_with(const wchar_t *path, const wchar_t *start)
{
    return !_wcsnicmp(path, start, wcslen(start));
}

static HANDLE look_at(const wchar_t *path, bool follows_links)
{
    return CreateFileW(
        path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
        FILE_FLAG_BACKUP_SEMANTICS | (follows_links ? 0 : FILE_FLAG_OPEN_REPARSE_POINT), NULL);
}

static bool is_link(const wchar_t *path)
{
    FILE_ATTRIBUTE_TAG_INFO tag;
    HANDLE file = starts_with(path, DEVICES) ? INVALID_HANDLE_VALUE : look_at(path, false);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const bool found = GetFileInformationByHandleEx(file, FileAttributeTagInfo, &tag, sizeof tag) &&
                       tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                       IsReparseTagNameSurrogate(tag.ReparseTag);
    CloseHandle(file);
    return found;
}

static uint64_t hash_of(const wchar_t *path)
{
    uint64_t hash = 0;
    for (; *path; path++)
        hash = (hash ^ towlower(*path)) * 0x100000001b3U;
    return hash;
}

int stat(const char *path, struct stat *about)
{
    wchar_t wide[PATH_MAX];
    if (!win_wide_path(wide, path))
        return -1;
    /* To open a pipe would take its one connection. */
    if (starts_with(wide, DEVICES) && wide[wcslen(DEVICES) + 1] != L':') {
        *about = (struct stat){0, hash_of(wide), starts_with(wide, PIPES) ? S_IFIFO : S_IFCHR, 0};
        return 0;
    }
    HANDLE file = look_at(wide, true);
    if (file == INVALID_HANDLE_VALUE)
        return win_fail();
    BY_HANDLE_FILE_INFORMATION info = {0};
    const int status = GetFileInformationByHandle(file, &info) ? 0 : win_fail();
    CloseHandle(file);
    const uint64_t index = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow;
    *about = (struct stat){
        .st_dev = info.dwVolumeSerialNumber,
        /* Some network drives number no file. */
        .st_ino = index && index != UINT64_MAX ? index : hash_of(wide),
        .st_mode = (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG) |
                   (info.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0555 : 0777),
        .st_size = (int64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
    };
    return status;
}

int lstat(const char *path, struct stat *about)
{
    wchar_t wide[PATH_MAX];
    if (!win_wide_path(wide, path) || !is_link(wide))
        return stat(path, about);
    *about = (struct stat){.st_mode = S_IFLNK};
    return 0;
}

/* Gives the end of the chain at once, and only if that exists. */
ssize_t readlink(const char *path, char *target, size_t size)
{
    wchar_t wide[PATH_MAX];
    errno = EINVAL;
    if (!win_wide_path(wide, path) || !is_link(wide))
        return -1;
    HANDLE file = look_at(wide, true);
    if (file == INVALID_HANDLE_VALUE)
        return win_fail();
    const DWORD length = GetFinalPathNameByHandleW(file, wide, PATH_MAX, 0);
    CloseHandle(file);
    errno = ENAMETOOLONG;
    return length && length < PATH_MAX && win_narrow(target, size, wide) ? (ssize_t)strlen(target)
                                                                         : -1;
}

int access(const char *path, int mode)
{
    struct stat about = {0};
    if (stat(path, &about) != 0)
        return -1;
    if (!(mode & W_OK) || !S_ISREG(about.st_mode) || about.st_mode & S_IWUSR)
        return 0;
    errno = EACCES;
    return -1;
}

int open(const char *path, int flags, ...)
{
    wchar_t wide[PATH_MAX];
    if (!win_wide_path(wide, path))
        return -1;
    const int descriptor = _wopen(wide, flags | O_BINARY, S_IREAD | S_IWRITE);
    struct stat about = {0};
    if (descriptor < 0 && errno == EACCES)
        errno = stat(path, &about) == 0 && S_ISDIR(about.st_mode) ? EISDIR : EACCES;
    return descriptor;
}

FILE *fopen(const char *path, const char *mode)
{
    const bool reads = *mode == 'r';
    const int descriptor = open(
        path, O_CLOEXEC | (strchr(mode, 'x') ? O_EXCL : 0) |
                  (reads ? O_RDONLY : O_WRONLY | O_CREAT | (*mode == 'a' ? O_APPEND : O_TRUNC)));
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, reads ? "rb" : "wb");
    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

char *getcwd(char *folder, size_t size)
{
    wchar_t wide[PATH_MAX];
    return _wgetcwd(wide, PATH_MAX) && win_narrow(folder, size, wide) ? folder : NULL;
}

int mkdir(const char *path, int mode)
{
    wchar_t wide[PATH_MAX];
    (void)mode;
    /* For a drive's own folder, Windows would deny the access. */
    if (access(path, F_OK) == 0) {
        errno = EEXIST;
        return -1;
    }
    return !win_wide_path(wide, path) ? -1 : CreateDirectoryW(wide, NULL) ? 0 : win_fail();
}

int unlink(const char *path)
{
    wchar_t wide[PATH_MAX];
    return !win_wide_path(wide, path) ? -1 : DeleteFileW(wide) ? 0 : win_fail();
}

int rmdir(const char *path)
{
    wchar_t wide[PATH_MAX];
    return !win_wide_path(wide, path) ? -1 : RemoveDirectoryW(wide) ? 0 : win_fail();
}

int rename(const char *from, const char *to)
{
    wchar_t wide[2][PATH_MAX];
    if (!win_wide_path(wide[0], from) || !win_wide_path(wide[1], to))
        return -1;
    return MoveFileExW(wide[0], wide[1], MOVEFILE_REPLACE_EXISTING) ? 0 : win_fail();
}

int versionsort(const struct dirent **a, const struct dirent **b)
{
    return strverscmp((*a)->d_name, (*b)->d_name);
}

static bool add_entry(struct dirent ***entries, int count, const struct dirent *entry)
{
    struct dirent **more = (struct dirent **)realloc((void *)*entries, (count + 1) * sizeof *more);
    if (!more)
        return false;
    *entries = more;
    more[count] = malloc(sizeof *entry);
    return more[count] && memcpy(more[count], entry, sizeof *entry);
}

int scandir(const char *path, struct dirent ***entries, int (*wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    char pattern[PATH_MAX];
    wchar_t wide[PATH_MAX];
    WIN32_FIND_DATAW found;
    *entries = NULL;
    if (snprintf(pattern, sizeof pattern, "%s\\*", path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    if (!win_wide_path(wide, pattern))
        return -1;
    HANDLE search = FindFirstFileW(wide, &found);
    if (search == INVALID_HANDLE_VALUE) /* an empty drive has not even a "." */
        return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : win_fail();
    int count = 0;
    bool failed = false;
    do {
        struct dirent entry;
        failed = !win_narrow(entry.d_name, sizeof entry.d_name, found.cFileName);
        if (!failed && (!wanted || wanted(&entry))) {
            failed = !add_entry(entries, count, &entry);
            count += !failed;
        }
    } while (!failed && FindNextFileW(search, &found));
    failed = failed || (GetLastError() != ERROR_NO_MORE_FILES && win_fail());
    FindClose(search);
    while (failed && count)
        free((*entries)[--count]);
    if (failed)
        free((void *)*entries);
    else if (compare)
        qsort((void *)*entries, count, sizeof **entries,
              (int (*)(const void *, const void *))compare);
    return failed ? -1 : count;
}
