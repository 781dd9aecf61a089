/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The worker threads: loops that many threads share, and chores that one runs. */
#ifndef VH_COMPUTE_WORKERS_H
#define VH_COMPUTE_WORKERS_H

#include "compute/job.h"

typedef struct VhWorkers VhWorkers;

typedef struct VhChore {
    void (*run)(void *context, void *local);
    void *context;
    struct VhChore *next;
} VhChore;

/* Each thread gets a `local` buffer of local_size bytes. */
int vh_workers_create(VhWorkers **created, int n_threads, size_t local_size,
                      const VmafHipMessages *messages);

/* Runs the chore later; it must last until then. A chore may call vh_workers_for. */
void vh_workers_post(VhWorkers *workers, VhChore *chore);

/* As vh_parallel_for. The calling thread takes part, with the `local` that it passes. */
void vh_workers_for(VhWorkers *workers, int count, VhTask *task, void *context, void *local);

/* Finishes the posted chores first. */
void vh_workers_destroy(VhWorkers **destroyed);

#endif
