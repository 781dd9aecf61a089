/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles only if gpu/gpu_api.h agrees with AMD's headers. */
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <cstddef>
#include <hip/hip_runtime_api.h>

#include "same_abi.h"

#define SHARED(field, hip, cuda, parameters) SAME_CALL(field, hip, #hip)
#define OWN(field, hip, parameters) SAME_CALL(field, hip, #hip)
VH_GPU_CALLS(SHARED)
VH_HIP_CALLS(OWN)
SAME_CALL(hip_error_text, hipGetErrorString, "hipGetErrorString")

#if HIP_VERSION_MAJOR >= 6
SAME_CALL(hip_properties, hipGetDeviceProperties, "hipGetDevicePropertiesR0600")
SAME_NUMBER(VH_HIP6_ARCH_NAME_OFFSET, offsetof(hipDeviceProp_t, gcnArchName))
#else
SAME_CALL(hip_properties, hipGetDeviceProperties, "hipGetDeviceProperties")
SAME_NUMBER(VH_HIP5_ARCH_NAME_OFFSET, offsetof(hipDeviceProp_t, gcnArchName))
#endif
static_assert(sizeof(hipDeviceProp_t) <= VH_HIP_PROPERTIES_ROOM);

SAME_NUMBER(VH_GPU_SUCCESS, hipSuccess)
SAME_NUMBER(VH_GPU_OUT_OF_MEMORY, hipErrorOutOfMemory)
SAME_NUMBER(VH_GPU_INVALID_DEVICE, hipErrorInvalidDevice)
SAME_NUMBER(VH_HIP_INTEGRATED, hipDeviceAttributeIntegrated)
SAME_NUMBER(VH_HIP_MULTIPROCESSORS, hipDeviceAttributeMultiprocessorCount)
SAME_NUMBER(VH_GPU_NOT_READY, hipErrorNotReady)
SAME_NUMBER(VH_GPU_CAPTURE_INVALIDATED, hipErrorStreamCaptureInvalidated)
SAME_NUMBER(VH_GPU_STREAM_NON_BLOCKING, hipStreamNonBlocking)
SAME_NUMBER(VH_GPU_EVENT_DISABLE_TIMING, hipEventDisableTiming)
SAME_NUMBER(VH_GPU_CAPTURE_THREAD_LOCAL, hipStreamCaptureModeThreadLocal)
