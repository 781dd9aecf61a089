/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The thread pool: loops that many threads share, and chores that one runs. */
#ifndef VH_RUNTIME_POOL_H
#define VH_RUNTIME_POOL_H

#include "runtime/job.h"

typedef struct VhPool VhPool;

typedef struct VhChore {
    void (*run)(void *context, void *local);
    void *context;
    struct VhChore *next;
} VhChore;

/* Each thread gets a `local` buffer of local_size bytes. */
int vh_pool_create(VhPool **created, int n_threads, size_t local_size,
                   const VmafHipMessages *messages);

/* Runs the chore later; it must last until then. A chore may call vh_pool_for. */
void vh_pool_post(VhPool *pool, VhChore *chore);

/* As vh_parallel_for. The calling thread takes part, with the `local` that it passes. */
void vh_pool_for(VhPool *pool, int count, VhTask *task, void *context, void *local);

/* Finishes the posted chores first. */
void vh_pool_destroy(VhPool **destroyed);

#endif
