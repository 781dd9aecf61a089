/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/system.h"

#include <dlfcn.h>
#include <locale.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "compute/cpu.h"
#include "compute/portable.h"

static double read_clock(clockid_t clock)
{
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double vh_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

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

void *vh_alloc_aligned(size_t size)
{
    void *memory;
    return posix_memalign(&memory, 256, VH_MAX(size, 1)) ? NULL : memory;
}

void *vh_library_open(const char *const *names, char *why, size_t why_size)
{
    bool have_cause = false;
    for (; *names; names++) {
        void *library = dlopen(*names, RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        /* A library that is there but broken says more than one that is missing. */
        const char *error = dlerror();
        if (!have_cause) {
            (void)snprintf(why, why_size, "%s", error ? error : *names);
            have_cause = error && strncmp(error, *names, strlen(*names)) != 0;
        }
    }
    return NULL;
}

void *vh_library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Returns the locale to go back to. */
static locale_t use_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return uselocale(c_locale);
}

double vh_strtod(const char *text, char **end)
{
    locale_t before = use_c_locale();
    const double value = strtod(text, end);
    uselocale(before);
    return value;
}

int vh_vsnprintf(char *text, size_t size, const char *format, va_list values)
{
    locale_t before = use_c_locale();
    const int length = vsnprintf(text, size, format, values);
    uselocale(before);
    return length;
}

int vh_snprintf(char *text, size_t size, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = vh_vsnprintf(text, size, format, values);
    va_end(values);
    return length;
}

void vh_cond_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

static struct timespec to_timespec(double time)
{
    double seconds;
    const double fraction = modf(fmin(time, 1e15), &seconds);
    return (struct timespec){(time_t)seconds, (long)(fraction * 1e9)};
}

bool vh_cond_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    const struct timespec until = to_timespec(deadline);
    return pthread_cond_timedwait(condition, lock, &until) != ETIMEDOUT;
}

void vh_thread_setup(const char *name)
{
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_TIMERSLACK, 2000UL);
}

bool vh_thread_join_within(pthread_t thread, double seconds)
{
    const struct timespec until = to_timespec(read_clock(CLOCK_REALTIME) + seconds);
    return !pthread_timedjoin_np(thread, NULL, &until);
}

/* What C++ uses for thread_local objects. glibc's exit runs these before any other handler. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *in_module)
    __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void run_handler(void *handler)
{
    ((void (*)(void))handler)();
}

bool vh_before_exit(void (*handler)(void))
{
    if (__cxa_thread_atexit_impl)
        __cxa_thread_atexit_impl(run_handler, (void *)handler, (void *)run_handler);
    return !atexit(handler);
}
