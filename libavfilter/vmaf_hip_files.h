/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the filter and the ffmpeg program ask about files. Windows needs its own calls for UTF-8. */
#ifndef AVFILTER_VMAF_HIP_FILES_H
#define AVFILTER_VMAF_HIP_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#ifdef _WIN32
#include "libavutil/wchar_filename.h"
#endif

typedef struct VmafHipFile {
    bool exists, is_regular;
    uint64_t volume, index;
} VmafHipFile;

static inline VmafHipFile vmaf_hip_look_at(const char *path)
{
    VmafHipFile file = {0};
#ifdef _WIN32
    BY_HANDLE_FILE_INFORMATION info;
    HANDLE handle = INVALID_HANDLE_VALUE;
    wchar_t *wide = NULL;

    if (get_extended_win32_path(path, &wide) < 0 || !wide)
        return file;
    /* A device, or a pipe, whose one connection must not be taken. */
    if (path_is_device_path(wide))
        file.exists = true;
    else
        handle = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                             OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    av_free(wide);
    if (handle == INVALID_HANDLE_VALUE)
        return file;
    if (GetFileInformationByHandle(handle, &info))
        file = (VmafHipFile){true, !(info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY),
                             info.dwVolumeSerialNumber,
                             (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow};
    CloseHandle(handle);
#else
    struct stat status;

    if (!stat(path, &status))
        file = (VmafHipFile){true, S_ISREG(status.st_mode), status.st_dev, status.st_ino};
#endif
    return file;
}

#endif
