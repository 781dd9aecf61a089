/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The calls that we make, in one table that either libamdhip64 or libcuda fills. All handles and
 * device addresses are pointer-sized. `make check-hip` compares this with the vendors' headers.
 */
#ifndef VH_GPU_GPU_API_H
#define VH_GPU_GPU_API_H

#include <stddef.h>

#include "vmafhip.h"

typedef struct VhOpaqueContext *VhContext;
typedef struct VhOpaqueStream *VhStream;
typedef struct VhOpaqueEvent *VhEvent;
typedef struct VhOpaqueModule *VhModule;
typedef struct VhOpaqueLibrary *VhLibrary;
typedef struct VhOpaqueFunction *VhFunction;
typedef struct VhOpaqueGraph *VhGraph;
typedef struct VhOpaqueGraphExec *VhGraphExec;

enum {
    /* The same in both. */
    VH_GPU_SUCCESS = 0,
    VH_GPU_OUT_OF_MEMORY = 2,
    VH_GPU_INVALID_DEVICE = 101,
    VH_GPU_NOT_READY = 600,
    VH_GPU_CAPTURE_INVALIDATED = 901,
    VH_GPU_STREAM_NON_BLOCKING = 1,
    VH_GPU_EVENT_DISABLE_TIMING = 2,
    VH_GPU_CAPTURE_THREAD_LOCAL = 1,

    VH_HIP_INTEGRATED = 16,
    VH_HIP_MULTIPROCESSORS = 63,
    VH_CUDA_INTEGRATED = 18,
    VH_CUDA_MULTIPROCESSORS = 16,
    VH_CUDA_CAPABILITY_MAJOR = 75,
    VH_CUDA_CAPABILITY_MINOR = 76,

    /* Where gcnArchName lies in hipDeviceProp_t, which ROCm 6 rearranged. */
    VH_HIP5_ARCH_NAME_OFFSET = 396,
    VH_HIP6_ARCH_NAME_OFFSET = 1160,
    VH_HIP_PROPERTIES_ROOM = 4096,
    VH_PCI_ADDRESS_ROOM = 32,
};

/* clang-format off */
/* F(our name, HIP's, CUDA's, parameters). Each returns a status. */
#define VH_GPU_CALLS(F) \
    F(init, hipInit, cuInit, (unsigned flags)) \
    F(version, hipRuntimeGetVersion, cuDriverGetVersion, (int *version)) \
    F(device_count, hipGetDeviceCount, cuDeviceGetCount, (int *count)) \
    F(device_get, hipDeviceGet, cuDeviceGet, (int *device, int index)) \
    F(device_name, hipDeviceGetName, cuDeviceGetName, (char *name, int size, int device)) \
    F(device_attribute, hipDeviceGetAttribute, cuDeviceGetAttribute, (int *value, int attribute, int device)) \
    F(memory_info, hipMemGetInfo, cuMemGetInfo_v2, (size_t *free, size_t *total)) \
    F(device_alloc, hipMalloc, cuMemAlloc_v2, (void **memory, size_t size)) \
    F(device_free, hipFree, cuMemFree_v2, (void *memory)) \
    F(pinned_alloc, hipHostMalloc, cuMemHostAlloc, (void **memory, size_t size, unsigned flags)) \
    F(pinned_free, hipHostFree, cuMemFreeHost, (void *memory)) \
    F(upload, hipMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2, (void *to, void *from, size_t size, VhStream stream)) \
    F(download, hipMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2, (void *to, void *from, size_t size, VhStream stream)) \
    F(fill, hipMemsetD8Async, cuMemsetD8Async, (void *to, unsigned char value, size_t size, VhStream stream)) \
    F(stream_create, hipStreamCreateWithPriority, cuStreamCreateWithPriority, (VhStream *stream, unsigned flags, int priority)) \
    F(stream_destroy, hipStreamDestroy, cuStreamDestroy_v2, (VhStream stream)) \
    F(stream_sync, hipStreamSynchronize, cuStreamSynchronize, (VhStream stream)) \
    F(stream_wait, hipStreamWaitEvent, cuStreamWaitEvent, (VhStream stream, VhEvent event, unsigned flags)) \
    F(event_create, hipEventCreateWithFlags, cuEventCreate, (VhEvent *event, unsigned flags)) \
    F(event_destroy, hipEventDestroy, cuEventDestroy_v2, (VhEvent event)) \
    F(event_record, hipEventRecord, cuEventRecord, (VhEvent event, VhStream stream)) \
    F(event_query, hipEventQuery, cuEventQuery, (VhEvent event)) \
    F(module_load, hipModuleLoadData, cuModuleLoadData, (VhModule *module, const void *image)) \
    F(module_unload, hipModuleUnload, cuModuleUnload, (VhModule module)) \
    F(module_function, hipModuleGetFunction, cuModuleGetFunction, (VhFunction *function, VhModule module, const char *name)) \
    F(launch, hipModuleLaunchKernel, cuLaunchKernel, (VhFunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size, VhStream stream, void **args, void **extra)) \
    F(capture_begin, hipStreamBeginCapture, cuStreamBeginCapture_v2, (VhStream stream, int mode)) \
    F(capture_end, hipStreamEndCapture, cuStreamEndCapture, (VhStream stream, VhGraph *graph)) \
    F(graph_instantiate, hipGraphInstantiateWithFlags, cuGraphInstantiateWithFlags, (VhGraphExec *exec, VhGraph graph, unsigned long long flags)) \
    F(graph_destroy, hipGraphDestroy, cuGraphDestroy, (VhGraph graph)) \
    F(graph_launch, hipGraphLaunch, cuGraphLaunch, (VhGraphExec exec, VhStream stream)) \
    F(graph_exec_destroy, hipGraphExecDestroy, cuGraphExecDestroy, (VhGraphExec exec))

/* F(our name, the vendor's, parameters) */
#define VH_HIP_CALLS(F) \
    F(hip_set_device, hipSetDevice, (int index)) \
    F(hip_pci_address, hipDeviceGetPCIBusId, (char *address, int size, int index))

#define VH_CUDA_CALLS(F) \
    F(cuda_error_text, cuGetErrorString, (int status, const char **text)) \
    F(cuda_context_retain, cuDevicePrimaryCtxRetain, (VhContext *context, int device)) \
    F(cuda_context_release, cuDevicePrimaryCtxRelease_v2, (int device)) \
    F(cuda_context_get, cuCtxGetCurrent, (VhContext *context)) \
    F(cuda_context_set, cuCtxSetCurrent, (VhContext context)) \
    F(cuda_context_device, cuCtxGetDevice, (int *device))

/* From CUDA 12 on. They are NULL with an older driver. */
#define VH_LATER_CUDA_CALLS(F) \
    F(cuda_library_load, cuLibraryLoadData, (VhLibrary *library, const void *image, int *jit_options, void **jit_values, \
        unsigned n_jit_options, int *options, void **values, unsigned n_options)) \
    F(cuda_library_module, cuLibraryGetModule, (VhModule *module, VhLibrary library)) \
    F(cuda_library_unload, cuLibraryUnload, (VhLibrary library))
/* clang-format on */

typedef struct VhGpuApi {
    /* NOLINTBEGIN(bugprone-macro-parentheses): these are declarators */
#define VH_SHARED_FIELD(name, hip, cuda, parameters) int(*name) parameters;
#define VH_VENDOR_FIELD(name, symbol, parameters) int(*name) parameters;
    /* NOLINTEND(bugprone-macro-parentheses) */
    VH_GPU_CALLS(VH_SHARED_FIELD)
    VH_HIP_CALLS(VH_VENDOR_FIELD)
    VH_CUDA_CALLS(VH_VENDOR_FIELD)
    VH_LATER_CUDA_CALLS(VH_VENDOR_FIELD)
    const char *(*hip_error_text)(int status);          /* hipGetErrorString */
    int (*hip_properties)(void *properties, int index); /* hipGetDeviceProperties[R0600] */
    size_t hip_arch_name_offset;
    bool is_hip;
    bool use_graphs;
} VhGpuApi;

/* Fills the table from the runtime's library. Fails with -ENOSYS if that lacks a call. */
int vh_gpu_api_bind(VhGpuApi *api, VmafHipBackend backend, void *library, char *why,
                    size_t why_size);

const char *vh_gpu_error_text(const VhGpuApi *api, int status);

/* The vendor's name for the table's field at `offset`. */
const char *vh_gpu_call_name(const VhGpuApi *api, size_t offset);

#endif
