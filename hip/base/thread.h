/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads, locks and conditions. No other header or source knows the thread library. */
#ifndef VH_BASE_THREAD_H
#define VH_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_t VhThread;
typedef pthread_mutex_t VhLock;
typedef pthread_cond_t VhCondition;
typedef pthread_once_t VhOnce;
#define VH_LOCK_INIT PTHREAD_MUTEX_INITIALIZER
#define VH_ONCE_INIT PTHREAD_ONCE_INIT

/* Returns 0 or a negative errno. */
int vh_thread_start(VhThread *thread, void *(*run)(void *), void *argument);
/* Names the calling thread, and lowers its timer slack so that short sleeps end on time. */
void vh_thread_setup(const char *name);
void vh_thread_join(VhThread thread);
bool vh_thread_join_within(VhThread thread, double seconds);
void vh_thread_detach(VhThread thread);

void vh_once(VhOnce *once, void (*run)(void));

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

void vh_lock_init(VhLock *lock);
void vh_lock_destroy(VhLock *lock);
/* Spins before it sleeps, since our locks are held for less time than a sleep takes. */
void vh_lock(VhLock *lock);
void vh_unlock(VhLock *lock);

void vh_cond_init(VhCondition *condition);
void vh_cond_destroy(VhCondition *condition);
void vh_cond_wait(VhCondition *condition, VhLock *lock);
/* `deadline` is in vh_seconds. Returns false at the deadline. */
bool vh_cond_wait_until(VhCondition *condition, VhLock *lock, double deadline);
void vh_cond_signal(VhCondition *condition);
void vh_cond_broadcast(VhCondition *condition);

#endif
