/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this machine has, for the doctor and the benchmark. */
#ifndef VH_GPU_PROBE_H
#define VH_GPU_PROBE_H

#include "vmafhip.h"

typedef struct VhRuntimeInfo {
    const char *library; /* NULL if none loaded */
    int version;
    int n_devices;
    char problem[512]; /* why there is no device, or empty */
} VhRuntimeInfo;

typedef struct VhDeviceInfo {
    char name[256];
    char arch[64];     /* gfx1100, sm_90 */
    char problem[512]; /* why it cannot be used, or empty */
} VhDeviceInfo;

/* backend: VMAFHIP_BACKEND_HIP or VMAFHIP_BACKEND_CUDA. */
void vh_probe_runtime(VmafHipBackend backend, VhRuntimeInfo *info);
void vh_probe_device(VmafHipBackend backend, int index, VhDeviceInfo *info);

/* Times the packing of `bytes` that do not compress, and their transfer over PCIe. */
int vh_probe_floor(VmafHipBackend backend, int index, int n_threads, size_t bytes,
                   const VmafHipMessages *messages, double *copy_ms, double *pcie_ms);

#endif
