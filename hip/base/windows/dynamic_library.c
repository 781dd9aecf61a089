/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/dynamic_library.h"

#include "base/path.h"
#include "base/windows/wide.h"

static HMODULE load(const char *name, bool is_path)
{
    wchar_t wide[PATH_MAX];
    if (!(is_path ? win_wide_path(wide, name) : win_widen(wide, name)))
        return NULL;
    /* Neither it nor what it needs may come from the working folder or PATH. */
    return LoadLibraryExW(wide, NULL,
                          LOAD_LIBRARY_SEARCH_SYSTEM32 |
                              (is_path ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0));
}

void *vh_library_open(const char *name, char *why, size_t why_size)
{
    const bool is_path = vh_folder_length(name) > 0;
    /* A damaged library would open a dialog. */
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE library = load(name, is_path);
    const DWORD error = GetLastError();
    SetThreadErrorMode(mode, NULL);
    *why = '\0';
    if (library || (is_path ? access(name, F_OK) != 0 : error == ERROR_MOD_NOT_FOUND))
        return library;
    const char *cause = error == ERROR_MOD_NOT_FOUND    ? ": a library that it needs is missing"
                        : error == ERROR_BAD_EXE_FORMAT ? ": it is no 64-bit library"
                                                        : "";
    (void)snprintf(why, why_size, "Windows cannot load it (error %lu)%s", error, cause);
    return NULL;
}

bool vh_library_is_loaded(const char *name)
{
    wchar_t wide[PATH_MAX];
    HMODULE library;
    return win_widen(wide, name) && GetModuleHandleExW(0, wide, &library);
}

void *vh_library_symbol(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

bool vh_system_library(char *path, size_t size, const char *name)
{
    wchar_t wide[MAX_PATH];
    char folder[3 * MAX_PATH];
    return GetSystemDirectoryW(wide, MAX_PATH) && win_narrow(folder, sizeof folder, wide) &&
           snprintf(path, size, "%s\\%s", folder, name) < (int)size && access(path, F_OK) == 0;
}
