/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/check.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_FAULTS = 12 };

static long n_checks, n_faults, n_failed_tests;

bool check_that(bool holds, const char *file, int line, const char *format, ...)
{
    n_checks++;
    if (!holds && n_faults++ < SHOWN_FAULTS) {
        va_list values;
        va_start(values, format);
        (void)printf("    %s:%d: ", file, line);
        (void)vprintf(format, values);
        (void)putchar('\n');
        va_end(values);
    }
    return holds;
}

void check_end(const char *name)
{
    const bool failed = n_faults || !n_checks;
    printf("%s %s\n", failed ? "FAIL" : "ok", name);
    (void)fflush(stdout);
    n_failed_tests += failed;
    n_checks = n_faults = 0;
}

void check_skip(const char *name, const char *why)
{
    printf("skip %s: %s\n", name, why);
}

int check_exit_status(void)
{
    return n_failed_tests != 0;
}

bool same_score(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 32);
}

static pthread_mutex_t text_lock = PTHREAD_MUTEX_INITIALIZER;
static char text[1 << 16];

static void keep_message(void *opaque, VmafHipLevel level, const char *message)
{
    static const char *const levels[] = {"error", "warning", "info", "verbose"};
    (void)opaque;
    pthread_mutex_lock(&text_lock);
    const size_t used = strlen(text);
    (void)snprintf(text + used, sizeof text - used, "%s: %s\n", levels[level], message);
    pthread_mutex_unlock(&text_lock);
}

VmafHipMessages capture_messages(void)
{
    text[0] = '\0';
    return (VmafHipMessages){.callback = keep_message};
}

const char *captured_text(void)
{
    return text;
}

bool captured(const char *part)
{
    pthread_mutex_lock(&text_lock);
    const bool found = strstr(text, part) != NULL;
    pthread_mutex_unlock(&text_lock);
    return found;
}
