/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The state that vh_parallel_for and vh_launch work on. */
#ifndef VH_COMPUTE_EXECUTOR_H
#define VH_COMPUTE_EXECUTOR_H

#include "compute/workers.h"

typedef struct VhLaunch {
    const char *module, *kernel;
    VhDim grid, block;
    size_t size; /* of this entry, with its args */
    _Alignas(16) unsigned char args[];
} VhLaunch;

/* Launches are recorded first, so that a metric's code never runs on the device's thread. */
typedef struct VhLaunchList {
    unsigned char *entries;
    size_t size, capacity;
    bool out_of_memory;
} VhLaunchList;

struct VhExecutor {
    VhWorkers *workers;
    void *local;

    VhLaunchList *launches;
    const char *module;
};

#endif
