/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starting a GPU driver takes a good part of a second, which can pass while frames decode. */
#include <stdatomic.h>

#include "base/thread.h"
#include "gpu/open.h"

static VhThread thread;
static VmafHipBackend wanted;

static void *start_runtime(void *unused)
{
    VhDevice device;
    if (wanted != VMAFHIP_BACKEND_CUDA)
        vh_device_start_runtime(&device, VMAFHIP_BACKEND_HIP);
    if (wanted != VMAFHIP_BACKEND_HIP)
        vh_device_start_runtime(&device, VMAFHIP_BACKEND_CUDA);
    return unused;
}

/* A driver must not be torn down while it starts, but a stuck one must not hold up the exit. */
static void finish_preload(void)
{
    static atomic_flag finished = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&finished) && !vh_thread_join_within(thread, 5))
        vh_thread_detach(thread);
}

void vmafhip_preload(VmafHipBackend backend)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if ((unsigned)backend > VMAFHIP_BACKEND_GPU || backend == VMAFHIP_BACKEND_CPU ||
        atomic_flag_test_and_set(&started))
        return;
    wanted = backend;
    if (!vh_thread_start(&thread, start_runtime, NULL) && !vh_before_exit(finish_preload))
        finish_preload();
}
