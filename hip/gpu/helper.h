/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Runs the kernels of match.hip on a caller's frames, from the caller's own thread. Each call
 * leaves that thread's CUDA context as it was, and sends a message if it fails.
 */
#ifndef VH_GPU_HELPER_H
#define VH_GPU_HELPER_H

#include "gpu/device.h"

typedef struct VhGpuHelper VhGpuHelper;

typedef struct VhHelperLaunch {
    const char *kernel;
    const void *args;
    int columns, rows;
    void *after; /* the stream whose work makes the frame */
} VhHelperLaunch;

/* The memory that a helper keeps on the device: one for each input's copy, and one for results. */
enum { VH_HELPER_RESULTS = 2, VH_HELPER_BUFFERS };

/* With a cuda_context, on its device; else on HIP's first. Close it even after a failure. */
int vh_helper_open(VhGpuHelper **opened, void *cuda_context, double timeout,
                   const VmafHipMessages *messages);

int vh_helper_reserve(VhGpuHelper *helper, int buffer, size_t size, void **memory);

/* Runs a kernel, again if the GPU loses it, and copies `size` bytes of the results to `to`. */
int vh_helper_run(VhGpuHelper *helper, const VhHelperLaunch *launch, void *to, size_t size);

void *vh_helper_stream(const VhGpuHelper *helper);
void vh_helper_close(VhGpuHelper **closed);

#endif
