/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/processor.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compute/portable.h"

/* The first line of a file that starts with `prefix`, without its newline. */
static bool find_line(const char *path, const char *prefix, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    while (!found && fgets(line, size, file))
        found = !strncmp(line, prefix, strlen(prefix));
    (void)fclose(file);
    if (found)
        line[strcspn(line, "\n")] = '\0';
    return found;
}

int vh_usable_cores(void)
{
    cpu_set_t set;
    long cores =
        sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    /* A container may see many more cores than its quota pays for. */
    char line[64];
    if (find_line("/sys/fs/cgroup/cpu.max", "", line, sizeof line)) {
        char *rest;
        const long quota = strtol(line, &rest, 10);
        const long period = strtol(rest, NULL, 10);
        if (quota > 0 && period > 0)
            cores = VH_MIN(cores, VH_DIV_UP(quota, period));
    }
    return (int)VH_MAX(cores, 1);
}

void vh_cpu_model(char *name, size_t size)
{
    char line[256];
    const char *value =
        find_line("/proc/cpuinfo", "model name", line, sizeof line) ? strstr(line, ": ") : NULL;
    (void)snprintf(name, size, "%s", value ? value + 2 : "CPU");
}

VhCpuLevel vh_cpu_level(void)
{
#ifdef __x86_64__
    const char *limit = getenv("VMAF_HIP_CPU");
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("x86-64-v3") || (limit && !strcmp(limit, "base")))
        return VH_CPU_BASE;
    if (!__builtin_cpu_supports("x86-64-v4") || (limit && !strcmp(limit, "avx2")))
        return VH_CPU_AVX2;
    return VH_CPU_AVX512;
#else
    return VH_CPU_BASE;
#endif
}
