/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/executor.h"

#include <stdlib.h>
#include <string.h>

void vh_parallel_for(const VhJob *job, int count, VhTask *task, void *context)
{
    vh_workers_for(job->executor->workers, count, task, context, job->executor->local);
}

static VhDim at_least_one(VhDim dim)
{
    return (VhDim){VH_MAX(dim.x, 1), VH_MAX(dim.y, 1), VH_MAX(dim.z, 1)};
}

void vh_launch(const VhJob *job, const char *kernel, VhDim grid, VhDim block, const void *args,
               size_t args_size)
{
    vh_launch_from(job, job->executor->module, kernel, grid, block, args, args_size);
}

void vh_launch_from(const VhJob *job, const char *module, const char *kernel, VhDim grid,
                    VhDim block, const void *args, size_t args_size)
{
    VhLaunchList *list = job->executor->launches;
    const size_t size = sizeof(VhLaunch) + VH_ALIGN_UP(args_size, _Alignof(VhLaunch));
    if (list->size + size > list->capacity) {
        const size_t capacity = 2 * (list->size + size);
        unsigned char *entries = realloc(list->entries, capacity);
        if (!entries) {
            list->out_of_memory = true;
            return;
        }
        list->entries = entries;
        list->capacity = capacity;
    }
    VhLaunch *launch = (VhLaunch *)(list->entries + list->size);
    *launch = (VhLaunch){module, kernel, at_least_one(grid), at_least_one(block), size};
    memcpy(launch->args, args, args_size);
    list->size += size;
}
