/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a runtime that works, and opening one of its GPUs. Each call yields device->status. */
#ifndef VH_GPU_OPEN_H
#define VH_GPU_OPEN_H

#include "gpu/device.h"

/*
 * Starts the runtime and counts its devices. Of several HIP runtimes, it takes the first with a GPU
 * that we have kernels for, else the first with any.
 */
int vh_device_start_runtime(VhDevice *device, VmafHipBackend backend);

/*
 * After that: fills in a GPU's name, arch and rank, and fails if we cannot use it. This is cheap,
 * as it makes no context.
 */
int vh_device_describe(VhDevice *device, int index);

/*
 * Does both, and enters the GPU. With a cuda_context, its device is used and `index` is not. Close
 * it even after a failure.
 */
int vh_device_open(VhDevice *device, VmafHipBackend backend, int index, void *cuda_context);

#endif
