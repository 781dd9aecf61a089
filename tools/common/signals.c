/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/common/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { IDLE_SECONDS = 3, IDLE_NANOSECONDS = 10000000 };

static atomic_bool interrupted;
static atomic_llong time_used;

static long long processor_time(void)
{
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Nothing interrupts a name's look-up or a full pipe. Writing long logs takes time, but is work. */
static void exit_if_idle(int signal)
{
    (void)signal;
    const long long now = processor_time();
    if (now - atomic_exchange(&time_used, now) < IDLE_NANOSECONDS)
        _exit(EXIT_FAILURE);
    alarm(IDLE_SECONDS);
}

static void interrupt(int signal)
{
    (void)signal;
    if (atomic_exchange(&interrupted, true))
        return;
    time_used = processor_time();
    alarm(IDLE_SECONDS);
}

void catch_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_if_idle, .sa_flags = SA_RESTART},
              NULL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action;
        /* Under nohup, one stays ignored. */
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            continue;
        action = (struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART};
        sigaction(signals[i], &action, NULL);
    }
}

bool was_interrupted(void)
{
    return interrupted;
}
