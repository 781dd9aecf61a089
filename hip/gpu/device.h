/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One GPU, used by the one thread that opened it. The first failure sticks: later VH_GPU calls do
 * nothing, so a sequence needs only one check, at its end.
 */
#ifndef VH_GPU_DEVICE_H
#define VH_GPU_DEVICE_H

#include "base/message.h"
#include "compute/executor.h"
#include "compute/tally.h"
#include "gpu/gpu_api.h"
#include "gpu/ptx.h"

enum { VH_MAX_KERNELS = 256 };

/* What the runtime loads in one call: a module, or one kernel of it. */
typedef struct VhCode {
    const char *module;
    char kernel[sizeof(VhPtxKernel){0}.name]; /* or empty */
    void *image;
    VhLibrary library; /* of a kernel alone; it owns the handle */
    VhModule handle;
    bool is_cached; /* and so never unloaded */
    int result;
    size_t failed_call;
} VhCode;

typedef struct VhDevice {
    VhGpuApi api;
    bool runtime_found, owns_context;
    VhContext context;   /* CUDA's */
    const char *library; /* the runtime's name or path */
    int version, n_devices, handle;
    char name[256], arch[64];
    char pci_address[VH_PCI_ADDRESS_ROOM]; /* on HIP */
    int rank; /* roughly how many threads it runs at once; far less if it is integrated */
    bool has_matrix_unit; /* a fast one for compute/matrix.h */

    int status; /* 0, -ENOMEM when memory ran out, or another negative errno */
    char error[512];

    struct VhGpuCache *cache; /* or NULL */
    int n_wanted, n_codes, n_kernels;
    const char *wanted[VH_MAX_KERNELS]; /* the modules that are to be loaded next */
    VhCode codes[VH_MAX_KERNELS];
    struct {
        const char *module, *name;
        VhFunction handle;
    } kernels[VH_MAX_KERNELS];
} VhDevice;

/* Both yield device->status. VH_GPU_ALWAYS also runs after a failure: it is for cleaning up. */
#define VH_GPU_ALWAYS(device, call, ...)                                                           \
    vh_device_check(device, (device)->api.call(__VA_ARGS__), offsetof(VhGpuApi, call))
#define VH_GPU(device, call, ...)                                                                  \
    ((void)((device)->status || VH_GPU_ALWAYS(device, call, __VA_ARGS__)), vh_device_status(device))
int vh_device_check(VhDevice *device, int result, size_t call);
int vh_device_fail(VhDevice *device, int status, const char *format, ...) VH_PRINTF(3, 4);

static inline int vh_device_status(const VhDevice *device)
{
    return device->status;
}

/* Makes it the calling thread's GPU. */
int vh_device_enter(VhDevice *device);

/* Unloads the modules and leaves the context. gpu/open.h opens a device. */
void vh_device_close(VhDevice *device);

/* These give NULL after a failure, and the freeing ones take NULL. */
void *vh_device_alloc(VhDevice *device, size_t size);
void vh_device_free(VhDevice *device, void *memory);
void *vh_pinned_alloc(VhDevice *device, size_t size);
void vh_pinned_free(VhDevice *device, void *memory);
VhStream vh_stream_create(VhDevice *device, bool urgent);
void vh_stream_drain(VhDevice *device, VhStream stream);
void vh_stream_destroy(VhDevice *device, VhStream stream);
VhEvent vh_event_create(VhDevice *device);
void vh_event_destroy(VhDevice *device, VhEvent event);

/* Makes later work on `follower` wait for what is now queued on `leader`. */
int vh_stream_follow(VhDevice *device, VhStream follower, VhStream leader, VhEvent event);

/* A tally in device memory, and what it will hold once the queued work has run. See proof.h. */
typedef struct VhProof {
    VhTally *tally;
    VhTally expected;
} VhProof;

int vh_device_launch(VhDevice *device, VhStream stream, VhProof *proof, const char *module,
                     const char *kernel, VhDim grid, VhDim block, const void *args);
int vh_device_launch_all(VhDevice *device, VhStream stream, VhProof *proof,
                         const VhLaunchList *launches);

#endif
