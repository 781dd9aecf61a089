/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that differ between operating systems. */
#ifndef VH_BASE_SYSTEM_H
#define VH_BASE_SYSTEM_H

#include <pthread.h>
#include <stdarg.h>
#include <stddef.h>

#include "base/message.h"

double vh_seconds(void); /* monotonic */
int vh_usable_cores(void);
void vh_cpu_model(char *name, size_t size);

/* Aligned to 256 bytes; release with free(). */
void *vh_alloc_aligned(size_t size);

/* Opens the first of the NULL-ended names that loads. On failure, `why` has the loader's words. */
void *vh_library_open(const char *const *names, char *why, size_t why_size);
void *vh_library_symbol(void *library, const char *name);

/* strtod and snprintf with a decimal point, whatever the process's locale. */
double vh_strtod(const char *text, char **end);
int vh_snprintf(char *text, size_t size, const char *format, ...) VH_PRINTF(3, 4);
int vh_vsnprintf(char *text, size_t size, const char *format, va_list values) VH_PRINTF(3, 0);

/* A condition whose deadlines are in vh_seconds. The wait returns false at the deadline. */
void vh_cond_init(pthread_cond_t *condition);
bool vh_cond_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);

/* Names the calling thread, and keeps its short sleeps short. */
void vh_thread_setup(const char *name);
bool vh_thread_join_within(pthread_t thread, double seconds);

/*
 * Like atexit, but if the calling thread is the one that ends or exits, `handler` also runs then:
 * before the handlers and destructors of libraries that were loaded later. False if it failed.
 */
bool vh_before_exit(void (*handler)(void));

/* For the body of a loop that waits without sleeping. */
static inline void vh_spin_pause(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* For locks that are held for less time than falling asleep takes. */
static inline void vh_lock(pthread_mutex_t *lock)
{
    for (int tries = 0; tries < 200; tries++) {
        if (!pthread_mutex_trylock(lock))
            return;
        for (int i = 0; i < 4; i++)
            vh_spin_pause();
    }
    pthread_mutex_lock(lock);
}

#endif
