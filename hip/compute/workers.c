/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/workers.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/thread.h"
#include "compute/processor.h"

/* Waking a thread can take as long as copying a frame, so one that expects work soon spins. It
 * yields its core meanwhile to any decoder that wants it. */
#define SPIN_SECONDS 250e-6

typedef struct Loop {
    VhTask *task;
    void *context;
    int count;
    atomic_int next_index, n_helpers;
    struct Loop *next;
} Loop;

typedef struct Worker {
    VhWorkers *workers;
    VhThread thread;
    void *local;
} Worker;

struct VhWorkers {
    VhLock lock;
    VhCondition work_came, helper_left;
    Loop *loops;
    VhPostedTask *tasks, **tasks_end;
    bool closing, may_spin;
    int n_sleeping;
    _Alignas(64) atomic_uint generation; /* changes when work comes */
    _Alignas(64) int n_threads;
    Worker threads[];
};

static void run_items(Loop *loop, void *local)
{
    for (int index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->task(loop->context, index, local);
}

static Loop *open_loop(const VhWorkers *workers)
{
    Loop *loop = workers->loops;
    while (loop && atomic_load(&loop->next_index) >= loop->count)
        loop = loop->next;
    return loop;
}

/* Loops go first: they finish a frame that is under way. Holds the lock on entry and exit. */
static bool do_some_work(VhWorkers *workers, void *local)
{
    Loop *loop = open_loop(workers);
    VhPostedTask *task = workers->tasks;
    if (loop) {
        atomic_fetch_add(&loop->n_helpers, 1);
        vh_unlock(&workers->lock);
        run_items(loop, local);
        const bool last = atomic_fetch_sub(&loop->n_helpers, 1) == 1;
        vh_lock(&workers->lock);
        if (last)
            vh_cond_broadcast(&workers->helper_left);
    } else if (task) {
        workers->tasks = task->next;
        if (!workers->tasks)
            workers->tasks_end = &workers->tasks;
        vh_unlock(&workers->lock);
        task->run(task->context, local);
        vh_lock(&workers->lock);
    }
    return loop || task;
}

/* Returns whether the wait was short. Holds the lock on entry and exit. */
static bool wait_for_work(VhWorkers *workers, bool spin)
{
    const unsigned seen = atomic_load(&workers->generation);
    const double deadline = vh_seconds() + SPIN_SECONDS;
    if (spin && workers->may_spin) {
        vh_unlock(&workers->lock);
        while (atomic_load(&workers->generation) == seen && vh_seconds() < deadline)
            sched_yield();
        vh_lock(&workers->lock);
    }
    if (atomic_load(&workers->generation) != seen)
        return true;
    workers->n_sleeping++;
    vh_cond_wait(&workers->work_came, &workers->lock);
    workers->n_sleeping--;
    return vh_seconds() < deadline + SPIN_SECONDS;
}

static void *work(void *argument)
{
    const Worker *worker = argument;
    VhWorkers *workers = worker->workers;
    vh_thread_setup("vmaf_hip");
    bool spin = false;
    vh_lock(&workers->lock);
    for (;;) {
        if (do_some_work(workers, worker->local))
            continue;
        if (workers->closing)
            break;
        spin = wait_for_work(workers, spin);
    }
    vh_unlock(&workers->lock);
    return NULL;
}

/* Releases the lock. */
static void announce_work(VhWorkers *workers, int n_wanted)
{
    const int n_sleeping = workers->n_sleeping;
    atomic_fetch_add(&workers->generation, 1);
    vh_unlock(&workers->lock);
    if (n_wanted >= n_sleeping) {
        vh_cond_broadcast(&workers->work_came);
        return;
    }
    for (int i = 0; i < n_wanted; i++)
        vh_cond_signal(&workers->work_came);
}

void vh_workers_post(VhWorkers *workers, VhPostedTask *task)
{
    task->next = NULL;
    vh_lock(&workers->lock);
    *workers->tasks_end = task;
    workers->tasks_end = &task->next;
    announce_work(workers, 1);
}

static Loop **link_to(VhWorkers *workers, const Loop *loop)
{
    Loop **link = &workers->loops;
    while (*link != loop)
        link = &(*link)->next;
    return link;
}

void vh_workers_for(VhWorkers *workers, int count, VhTask *task, void *context, void *local)
{
    Loop loop = {.task = task, .context = context, .count = count};
    if (count <= 1) {
        run_items(&loop, local);
        return;
    }
    vh_lock(&workers->lock);
    *link_to(workers, NULL) = &loop;
    announce_work(workers, count - 1);
    run_items(&loop, local);

    const double deadline = vh_seconds() + SPIN_SECONDS;
    while (workers->may_spin && atomic_load(&loop.n_helpers) && vh_seconds() < deadline)
        vh_spin_pause();
    vh_lock(&workers->lock);
    *link_to(workers, &loop) = loop.next;
    while (atomic_load(&loop.n_helpers))
        vh_cond_wait(&workers->helper_left, &workers->lock);
    vh_unlock(&workers->lock);
}

static int add_worker(VhWorkers *workers, size_t local_size, const VmafHipMessages *messages)
{
    Worker *worker = &workers->threads[workers->n_threads];
    *worker = (Worker){.workers = workers, .local = vh_alloc_aligned(local_size)};
    if (!worker->local)
        return vh_out_of_memory(messages);
    const int error = vh_thread_start(&worker->thread, work, worker);
    if (error) {
        free(worker->local);
        return vh_fail(messages, -ENOMEM, "cannot start thread %d: %s. Try a lower n_threads.",
                       workers->n_threads + 1, strerror(-error));
    }
    workers->n_threads++;
    return 0;
}

int vh_workers_create(VhWorkers **created, int n_threads, size_t local_size,
                      const VmafHipMessages *messages)
{
    VhWorkers *workers = vh_alloc_aligned(sizeof *workers + n_threads * sizeof(Worker));
    if (!workers)
        return vh_out_of_memory(messages);
    memset(workers, 0, sizeof *workers);
    vh_lock_init(&workers->lock);
    vh_cond_init(&workers->work_came);
    vh_cond_init(&workers->helper_left);
    workers->tasks_end = &workers->tasks;
    /* Without a free core, a spinning thread would delay the one that it waits for. */
    workers->may_spin = n_threads + 1 < vh_usable_cores();

    int status = 0;
    while (!status && workers->n_threads < n_threads)
        status = add_worker(workers, local_size, messages);
    if (status)
        vh_workers_destroy(&workers);
    *created = workers;
    return status;
}

void vh_workers_destroy(VhWorkers **destroyed)
{
    VhWorkers *workers = *destroyed;
    if (!workers)
        return;
    vh_lock(&workers->lock);
    workers->closing = true;
    announce_work(workers, workers->n_threads);
    for (int i = 0; i < workers->n_threads; i++) {
        vh_thread_join(workers->threads[i].thread);
        free(workers->threads[i].local);
    }
    vh_cond_destroy(&workers->work_came);
    vh_cond_destroy(&workers->helper_left);
    vh_lock_destroy(&workers->lock);
    free(workers);
    *destroyed = NULL;
}
