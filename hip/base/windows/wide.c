/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/windows/wide.h"

int win_fail(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        errno = ENOENT;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        errno = EACCES;
        break;
    case ERROR_DIRECTORY:
        errno = ENOTDIR;
        break;
    case ERROR_ALREADY_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_WRITE_PROTECT:
        errno = EROFS;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    case ERROR_INSUFFICIENT_BUFFER:
    case ERROR_FILENAME_EXCED_RANGE:
        errno = ENAMETOOLONG;
        break;
    case ERROR_NO_UNICODE_TRANSLATION:
        errno = EILSEQ;
        break;
    case ERROR_NOT_ENOUGH_MEMORY:
        errno = ENOMEM;
        break;
    default:
        errno = EIO;
    }
    return -1;
}

bool win_widen(wchar_t wide[PATH_MAX], const char *text)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, PATH_MAX) ||
           !win_fail();
}

bool win_narrow(char *text, size_t size, const wchar_t *wide)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL) || !win_fail();
}

bool win_wide_path(wchar_t wide[PATH_MAX], const char *path)
{
    /* A new folder must leave room for a name of 12 characters. */
    enum { LONGEST_PLAIN = MAX_PATH - 13, PREFIX_ROOM = 8 };
    wchar_t given[PATH_MAX];
    if (!win_widen(given, path))
        return false;
    const DWORD length = GetFullPathNameW(given, PATH_MAX - PREFIX_ROOM, wide, NULL);
    if (!length || length >= PATH_MAX - PREFIX_ROOM) {
        errno = length ? ENAMETOOLONG : ENOENT;
        return false;
    }
    const bool is_remote = wide[0] == L'\\';
    if (length > LONGEST_PLAIN && !(is_remote && wcschr(L"?.", wide[2]) && wide[3] == L'\\')) {
        wcscpy(given, wide + is_remote);
        wcscat(wcscpy(wide, is_remote ? L"\\\\?\\UNC" : L"\\\\?\\"), given);
    }
    return true;
}
