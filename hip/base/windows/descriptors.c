/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that take a descriptor. */
#include <poll.h>

#include "base/windows/wide.h"

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor); /* NOLINT(performance-no-int-to-ptr) */
}

/* A new file has its folder's permissions. */
int fchmod(int descriptor, unsigned mode)
{
    (void)descriptor, (void)mode;
    return 0;
}

int fcntl(int descriptor, int command, ...)
{
    if (command == F_GETFL)
        return O_RDWR; /* only a write would tell */
    if (command != F_DUPFD_CLOEXEC) {
        errno = EINVAL;
        return -1;
    }
    const int copy = dup(descriptor);
    if (copy >= 0)
        (void)_setmode(copy, O_BINARY);
    return copy;
}

/* Only without memory of the caller's. Windows keeps such a file in its cache. */
FILE *fmemopen(void *memory, size_t size, const char *mode)
{
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    (void)memory, (void)size, (void)mode;
    if (GetTempPathW(MAX_PATH + 1, folder) && GetTempFileNameW(folder, L"vh", 0, path))
        return _wfopen(path, L"w+bTD");
    win_fail();
    return NULL;
}

int fsync(int descriptor)
{
    return _commit(descriptor);
}

int ftruncate(int descriptor, off_t size)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    return SetFileInformationByHandle(handle_of(descriptor), FileEndOfFileInfo, &end, sizeof end)
               ? 0
               : win_fail();
}

/* MinGW's takes NUL for a terminal. */
int isatty(int descriptor)
{
    DWORD mode;
    return GetConsoleMode(handle_of(descriptor), &mode) != 0;
}

/* MinGW's seems to succeed on a pipe. */
off_t lseek(int descriptor, off_t offset, int origin)
{
    if (GetFileType(handle_of(descriptor)) == FILE_TYPE_DISK)
        return _lseeki64(descriptor, offset, origin);
    errno = ESPIPE;
    return -1;
}

/* Unlike POSIX's, it moves the position. */
ssize_t pread(int descriptor, void *bytes, size_t count, off_t offset)
{
    return lseek(descriptor, offset, SEEK_SET) < 0 ? -1 : read(descriptor, bytes, count);
}

static void CALLBACK cancel_reading(void *pipe, BOOLEAN fired)
{
    (void)fired;
    CancelIoEx(pipe, NULL);
}

int poll(struct pollfd *descriptor, int count, int milliseconds)
{
    HANDLE pipe = handle_of(descriptor->fd), timer;
    DWORD size;
    /* A read of no bytes ends when there are some. The timer repeats, lest it come before that. */
    if (descriptor->events != POLLIN || !PeekNamedPipe(pipe, NULL, 0, NULL, &size, NULL) || size ||
        !CreateTimerQueueTimer(&timer, NULL, cancel_reading, pipe, milliseconds, milliseconds, 0))
        return count;
    const bool timed_out =
        !ReadFile(pipe, &(char){0}, 0, &size, NULL) && GetLastError() == ERROR_OPERATION_ABORTED;
    DeleteTimerQueueTimer(NULL, timer, INVALID_HANDLE_VALUE);
    return timed_out ? 0 : count;
}
