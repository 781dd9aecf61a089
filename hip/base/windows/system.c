/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/system.h"

#include "base/path.h"
#include "base/windows/wide.h"

int vh_usable_cores(void)
{
    DWORD_PTR own, all;
    /* A mask covers only one group of at most 64. */
    if (GetProcessAffinityMask(GetCurrentProcess(), &own, &all) && own && own != all)
        return __builtin_popcountll(own);
    return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

static MEMORYSTATUSEX memory_status(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status;
}

double vh_usable_memory(void)
{
    /* Windows promises no memory that it could not page out. */
    const MEMORYSTATUSEX status = memory_status();
    return fmin((double)status.ullAvailPhys, (double)status.ullAvailPageFile);
}

double vh_total_memory(void)
{
    return (double)memory_status().ullTotalPhys;
}

static void read_registry(char *text, size_t size, const wchar_t *key, const wchar_t *name,
                          const char *otherwise)
{
    wchar_t wide[256];
    if (RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, NULL, wide,
                     &(DWORD){sizeof wide}) ||
        !win_narrow(text, size, wide))
        (void)snprintf(text, size, "%s", otherwise);
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
}

void vh_cpu_model(char *name, size_t size)
{
    read_registry(name, size, L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                  L"ProcessorNameString", "CPU");
}

void vh_system_name(char *name, size_t size)
{
    char build[32];
    read_registry(build, sizeof build, L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion",
                  L"CurrentBuildNumber", "unknown");
    (void)snprintf(name, size, "Windows build %s x86_64", build);
}

bool vh_program_folder(char *folder)
{
    wchar_t wide[PATH_MAX];
    const DWORD length = GetModuleFileNameW(NULL, wide, PATH_MAX);
    if (!length || length >= PATH_MAX || !win_narrow(folder, PATH_MAX, wide))
        return false;
    folder[vh_folder_length(folder)] = '\0';
    return true;
}
