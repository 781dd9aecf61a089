/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The thread pool. It runs parallel loops, and posted tasks that each take one thread. */
#ifndef VH_COMPUTE_WORKERS_H
#define VH_COMPUTE_WORKERS_H

#include "compute/job.h"

typedef struct VhWorkers VhWorkers;

typedef struct VhPostedTask {
    void (*run)(void *context, void *local);
    void *context;
    struct VhPostedTask *next;
} VhPostedTask;

/* Each thread gets a `local` buffer of local_size bytes. */
int vh_workers_create(VhWorkers **created, int n_threads, size_t local_size,
                      const VmafHipMessages *messages);

/* Queues the task, which must stay valid until it runs. It may call vh_workers_for. */
void vh_workers_post(VhWorkers *workers, VhPostedTask *task);

/* As vh_parallel_for. The calling thread takes part, with the `local` that it passes. */
void vh_workers_for(VhWorkers *workers, int count, VhTask *task, void *context, void *local);

/* Finishes the posted tasks first. */
void vh_workers_destroy(VhWorkers **destroyed);

#endif
