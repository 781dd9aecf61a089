/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The environment, signals and priority. Each signal's handler runs on a thread of its own. */
#include <stdatomic.h>

#include "base/windows/wide.h"

typedef struct Value {
    struct Value *next;
    char text[];
} Value;

/* Callers may keep the pointer, so each different value stays. */
char *getenv(const char *name)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static Value *values;
    wchar_t wide_name[PATH_MAX];
    const wchar_t *wide = win_widen(wide_name, name) ? _wgetenv(wide_name) : NULL;
    const size_t size = wide ? 3 * wcslen(wide) + 1 : 0;
    Value *fresh = wide ? LocalAlloc(LMEM_FIXED, sizeof *fresh + size) : NULL;
    if (!fresh)
        return NULL;
    win_narrow(fresh->text, size, wide);
    AcquireSRWLockExclusive(&lock);
    Value *value = values;
    while (value && strcmp(value->text, fresh->text) != 0)
        value = value->next;
    if (value) {
        LocalFree(fresh);
    } else {
        fresh->next = values;
        value = values = fresh;
    }
    ReleaseSRWLockExclusive(&lock);
    return value->text;
}

/* As on Linux, it concerns only the calling thread. */
int nice(int increment)
{
    return increment > 0 && !SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL)
               ? win_fail()
               : 0;
}

static void (*_Atomic handlers[NSIG])(int signal);

static bool deliver(int signal)
{
    void (*handler)(int) = handlers[signal];
    if (handler)
        handler(signal);
    return handler != NULL;
}

static BOOL WINAPI handle_console_event(DWORD event)
{
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT)
        return deliver(SIGINT);
    /* The window is closing. The process ends when this returns, or else in a few seconds. */
    if (deliver(SIGHUP))
        Sleep(INFINITE);
    return FALSE;
}

int sigaction(int signal, const struct sigaction *action, struct sigaction *earlier)
{
    static atomic_flag listens = ATOMIC_FLAG_INIT;
    if (earlier)
        *earlier = (struct sigaction){.sa_handler = handlers[signal]};
    if (!action)
        return 0;
    handlers[signal] = action->sa_handler;
    return atomic_flag_test_and_set(&listens) || SetConsoleCtrlHandler(handle_console_event, TRUE)
               ? 0
               : win_fail();
}

static void CALLBACK ring(void *unused, BOOLEAN fired)
{
    (void)unused, (void)fired;
    deliver(SIGALRM);
}

unsigned alarm(unsigned seconds)
{
    static HANDLE timer;
    if (timer)
        DeleteTimerQueueTimer(NULL, timer, NULL);
    if (!seconds || !CreateTimerQueueTimer(&timer, NULL, ring, NULL, 1000 * seconds, 0, 0))
        timer = NULL;
    return 0;
}
