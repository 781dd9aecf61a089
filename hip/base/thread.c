/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/thread.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>

#include "base/clock.h"
#else
#include <sys/prctl.h>
#endif

static struct timespec to_timespec(double time)
{
    double seconds;
    const double fraction = modf(fmin(time, 1e15), &seconds);
    return (struct timespec){(time_t)seconds, (long)(fraction * 1e9)};
}

int vh_thread_start(VhThread *thread, void *(*run)(void *), void *argument)
{
    return -pthread_create(thread, NULL, run, argument);
}

void vh_thread_join(VhThread thread)
{
    pthread_join(thread, NULL);
}

#ifdef _WIN32
/* Sleeps would last 16 ms, and FreeLibrary must not take the code from a thread that is stuck. */
static void set_up_process(void)
{
    timeBeginPeriod(1);
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)set_up_process, &(HMODULE){0});
}

void vh_thread_setup(const char *name)
{
    static VhOnce once = VH_ONCE_INIT;
    (void)name;
    vh_once(&once, set_up_process);
}

bool vh_thread_join_within(VhThread thread, double seconds)
{
    const DWORD milliseconds = (DWORD)fmin(fmax(seconds, 0) * 1000, INFINITE);
    return WaitForSingleObject(pthread_gethandle(thread), milliseconds) == WAIT_OBJECT_0 &&
           !pthread_join(thread, NULL);
}

bool vh_cond_wait_until(VhCondition *condition, VhLock *lock, double deadline)
{
    const double left = deadline - vh_seconds();
    /* Windows cannot sleep for less than a millisecond. */
    if (left < 0.5e-3) {
        vh_unlock(lock);
        SwitchToThread();
        vh_lock(lock);
        return false;
    }
    const struct timespec span = to_timespec(fmin(fmax(left, 1e-3), 1e6));
    return pthread_cond_timedwait_relative_np(condition, lock, &span) != ETIMEDOUT;
}
#else
void vh_thread_setup(const char *name)
{
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_TIMERSLACK, 2000UL);
}

bool vh_thread_join_within(VhThread thread, double seconds)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    const struct timespec until =
        to_timespec((double)now.tv_sec + (double)now.tv_nsec * 1e-9 + seconds);
    return !pthread_timedjoin_np(thread, NULL, &until);
}

bool vh_cond_wait_until(VhCondition *condition, VhLock *lock, double deadline)
{
    const struct timespec until = to_timespec(deadline);
    return pthread_cond_timedwait(condition, lock, &until) != ETIMEDOUT;
}
#endif

void vh_thread_detach(VhThread thread)
{
    pthread_detach(thread);
}

void vh_once(VhOnce *once, void (*run)(void))
{
    pthread_once(once, run);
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

void vh_lock_init(VhLock *lock)
{
    pthread_mutex_init(lock, NULL);
}

void vh_lock_destroy(VhLock *lock)
{
    pthread_mutex_destroy(lock);
}

void vh_lock(VhLock *lock)
{
    for (int tries = 0; tries < 200; tries++) {
        if (!pthread_mutex_trylock(lock))
            return;
        for (int i = 0; i < 4; i++)
            vh_spin_pause();
    }
    pthread_mutex_lock(lock);
}

void vh_unlock(VhLock *lock)
{
    pthread_mutex_unlock(lock);
}

void vh_cond_init(VhCondition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void vh_cond_destroy(VhCondition *condition)
{
    pthread_cond_destroy(condition);
}

void vh_cond_wait(VhCondition *condition, VhLock *lock)
{
    pthread_cond_wait(condition, lock);
}

void vh_cond_signal(VhCondition *condition)
{
    pthread_cond_signal(condition);
}

void vh_cond_broadcast(VhCondition *condition)
{
    pthread_cond_broadcast(condition);
}
