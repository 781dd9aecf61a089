/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the iterations of a loop in parallel. */
#ifndef VH_TOOLS_COMMON_PARALLEL_H
#define VH_TOOLS_COMMON_PARALLEL_H

#include "compute/workers.h"

/* Uses up to `n_threads` threads, including the caller's. */
static inline void parallel_for(int count, int n_threads, VhTask *task, void *context)
{
    VhWorkers *workers = NULL;
    if (vh_workers_create(&workers, VH_MIN(n_threads, count) - 1, 0, NULL) == 0)
        vh_workers_for(workers, count, task, context, NULL);
    for (int i = 0; !workers && i < count; i++)
        task(context, i, NULL);
    vh_workers_destroy(&workers);
}

#endif
