/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runtime/pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system.h"

/* Waking a thread can take as long as copying a frame, so one that expects work soon stays up. */
#define SPIN_SECONDS 250e-6

typedef struct Loop {
    VhTask *task;
    void *context;
    int count;
    atomic_int next_index, n_helpers;
    struct Loop *next;
} Loop;

typedef struct Worker {
    VhPool *pool;
    pthread_t thread;
    void *local;
} Worker;

struct VhPool {
    pthread_mutex_t lock;
    pthread_cond_t work_came, helper_left;
    Loop *loops;
    VhChore *chores, **chores_end;
    bool closing, may_spin;
    int n_sleeping;
    _Alignas(64) atomic_uint generation; /* changes when work comes */
    _Alignas(64) int n_workers;
    Worker workers[];
};

static void run_items(Loop *loop, void *local)
{
    for (int index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->task(loop->context, index, local);
}

static Loop *open_loop(const VhPool *pool)
{
    Loop *loop = pool->loops;
    while (loop && atomic_load(&loop->next_index) >= loop->count)
        loop = loop->next;
    return loop;
}

/* Loops go first: they finish a frame that is under way. Holds the lock on entry and exit. */
static bool do_some_work(VhPool *pool, void *local)
{
    Loop *loop = open_loop(pool);
    VhChore *chore = pool->chores;
    if (loop) {
        atomic_fetch_add(&loop->n_helpers, 1);
        pthread_mutex_unlock(&pool->lock);
        run_items(loop, local);
        const bool last = atomic_fetch_sub(&loop->n_helpers, 1) == 1;
        vh_lock(&pool->lock);
        if (last)
            pthread_cond_broadcast(&pool->helper_left);
    } else if (chore) {
        pool->chores = chore->next;
        if (!pool->chores)
            pool->chores_end = &pool->chores;
        pthread_mutex_unlock(&pool->lock);
        chore->run(chore->context, local);
        vh_lock(&pool->lock);
    }
    return loop || chore;
}

/* Returns whether the wait was short. Holds the lock on entry and exit. */
static bool wait_for_work(VhPool *pool, bool spin)
{
    const unsigned seen = atomic_load(&pool->generation);
    const double deadline = vh_seconds() + SPIN_SECONDS;
    if (spin && pool->may_spin) {
        pthread_mutex_unlock(&pool->lock);
        while (atomic_load(&pool->generation) == seen && vh_seconds() < deadline)
            vh_spin_pause();
        vh_lock(&pool->lock);
    }
    if (atomic_load(&pool->generation) != seen)
        return true;
    pool->n_sleeping++;
    pthread_cond_wait(&pool->work_came, &pool->lock);
    pool->n_sleeping--;
    return vh_seconds() < deadline + SPIN_SECONDS;
}

static void *work(void *argument)
{
    const Worker *worker = argument;
    VhPool *pool = worker->pool;
    vh_thread_setup("vmaf_hip");
    bool spin = false;
    vh_lock(&pool->lock);
    for (;;) {
        if (do_some_work(pool, worker->local))
            continue;
        if (pool->closing)
            break;
        spin = wait_for_work(pool, spin);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Releases the lock. */
static void announce_work(VhPool *pool, int n_wanted)
{
    const int n_sleeping = pool->n_sleeping;
    atomic_fetch_add(&pool->generation, 1);
    pthread_mutex_unlock(&pool->lock);
    if (n_wanted >= n_sleeping) {
        pthread_cond_broadcast(&pool->work_came);
        return;
    }
    for (int i = 0; i < n_wanted; i++)
        pthread_cond_signal(&pool->work_came);
}

void vh_pool_post(VhPool *pool, VhChore *chore)
{
    chore->next = NULL;
    vh_lock(&pool->lock);
    *pool->chores_end = chore;
    pool->chores_end = &chore->next;
    announce_work(pool, 1);
}

static Loop **link_to(VhPool *pool, const Loop *loop)
{
    Loop **link = &pool->loops;
    while (*link != loop)
        link = &(*link)->next;
    return link;
}

void vh_pool_for(VhPool *pool, int count, VhTask *task, void *context, void *local)
{
    Loop loop = {.task = task, .context = context, .count = count};
    if (count <= 1) {
        run_items(&loop, local);
        return;
    }
    vh_lock(&pool->lock);
    *link_to(pool, NULL) = &loop;
    announce_work(pool, count - 1);
    run_items(&loop, local);

    const double deadline = vh_seconds() + SPIN_SECONDS;
    while (pool->may_spin && atomic_load(&loop.n_helpers) && vh_seconds() < deadline)
        vh_spin_pause();
    vh_lock(&pool->lock);
    *link_to(pool, &loop) = loop.next;
    while (atomic_load(&loop.n_helpers))
        pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static int add_worker(VhPool *pool, size_t local_size, const VmafHipMessages *messages)
{
    Worker *worker = &pool->workers[pool->n_workers];
    *worker = (Worker){.pool = pool, .local = vh_alloc_aligned(local_size)};
    if (!worker->local)
        return vh_out_of_memory(messages);
    const int error = pthread_create(&worker->thread, NULL, work, worker);
    if (error) {
        free(worker->local);
        return vh_fail(messages, -ENOMEM, "cannot start thread %d: %s. Try a lower n_threads.",
                       pool->n_workers + 1, strerror(error));
    }
    pool->n_workers++;
    return 0;
}

int vh_pool_create(VhPool **created, int n_threads, size_t local_size,
                   const VmafHipMessages *messages)
{
    VhPool *pool = vh_alloc_aligned(sizeof *pool + n_threads * sizeof(Worker));
    if (!pool)
        return vh_out_of_memory(messages);
    memset(pool, 0, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    vh_cond_init(&pool->work_came);
    vh_cond_init(&pool->helper_left);
    pool->chores_end = &pool->chores;
    /* With no core to spare, a spinning thread keeps out the one that it waits for. */
    pool->may_spin = n_threads + 1 < vh_usable_cores();

    int status = 0;
    while (!status && pool->n_workers < n_threads)
        status = add_worker(pool, local_size, messages);
    if (status)
        vh_pool_destroy(&pool);
    *created = pool;
    return status;
}

void vh_pool_destroy(VhPool **destroyed)
{
    VhPool *pool = *destroyed;
    if (!pool)
        return;
    vh_lock(&pool->lock);
    pool->closing = true;
    announce_work(pool, pool->n_workers);
    for (int i = 0; i < pool->n_workers; i++) {
        pthread_join(pool->workers[i].thread, NULL);
        free(pool->workers[i].local);
    }
    pthread_cond_destroy(&pool->work_came);
    pthread_cond_destroy(&pool->helper_left);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    *destroyed = NULL;
}
