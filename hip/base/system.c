/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/system.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/path.h"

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

/* The lowest that a file of the process's cgroup, or of one above it, sets. */
static double cgroup_limit(const char *file, double (*measure)(const char *line))
{
    char group[PATH_MAX], path[PATH_MAX + 64], line[64];
    double least = INFINITY;
    char *folder =
        find_line("/proc/self/cgroup", "0::", group, sizeof group) ? group + 3 : strcpy(group, "");
    for (char *slash = folder + strlen(folder); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", folder, file);
        const double limit = find_line(path, "", line, sizeof line) ? measure(line) : 0;
        least = limit > 0 ? fmin(least, limit) : least;
    }
    return least;
}

static double first_number(const char *line)
{
    return (double)strtoll(line, NULL, 10);
}

static double quota_over_period(const char *line)
{
    const char *period = strchr(line, ' ');
    return period ? ceil(first_number(line) / first_number(period)) : 0;
}

int vh_usable_cores(void)
{
    cpu_set_t set;
    const long cores =
        sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    /* A container may see many more cores than its quota pays for. */
    return (int)fmax(fmin((double)cores, cgroup_limit("cpu.max", quota_over_period)), 1);
}

static double installed_memory(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

double vh_total_memory(void)
{
    struct rlimit limit;
    return fmin(installed_memory(),
                getrlimit(RLIMIT_AS, &limit) ? INFINITY : (double)limit.rlim_cur);
}

double vh_usable_memory(void)
{
    static const char key[] = "MemAvailable:";
    char line[128];
    const double available = find_line("/proc/meminfo", key, line, sizeof line)
                                 ? 1024 * first_number(line + strlen(key))
                                 : installed_memory();
    /* The second is the file of cgroup v1. */
    return fmin(available, fmin(cgroup_limit("memory.max", first_number),
                                cgroup_limit("memory/memory.limit_in_bytes", first_number)));
}

void vh_cpu_model(char *name, size_t size)
{
    char line[256];
    const char *value =
        find_line("/proc/cpuinfo", "model name", line, sizeof line) ? strstr(line, ": ") : NULL;
    (void)snprintf(name, size, "%s", value ? value + 2 : "CPU");
}

void vh_system_name(char *name, size_t size)
{
    struct utsname system = {0};
    uname(&system);
    (void)snprintf(name, size, "%s %s %s", system.sysname, system.release, system.machine);
}

bool vh_program_folder(char *folder)
{
    if (!realpath("/proc/self/exe", folder))
        return false;
    folder[vh_folder_length(folder)] = '\0';
    return true;
}
