/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/driver.h"

#include <unistd.h>

#include "base/dynamic_library.h"
#include "base/path.h"
#include "base/thread.h"
#include "compute/portable.h"

#ifdef _WIN32
static char hip_file[PATH_MAX], cuda_file[PATH_MAX];

static void find_files(void)
{
    static const char *const names[] = {VH_HIP_LIBRARIES};
    for (size_t i = 0; i < VH_COUNT(names); i++)
        if (vh_system_library(hip_file, PATH_MAX, names[i]))
            break;
    vh_system_library(cuda_file, PATH_MAX, VH_CUDA_LIBRARY);
}
#else
static const char hip_file[] = "/dev/kfd", cuda_file[] = "/dev/nvidiactl";
#endif

const char *vh_driver_file(VmafHipBackend backend)
{
#ifdef _WIN32
    static VhOnce once = VH_ONCE_INIT;
    vh_once(&once, find_files);
#endif
    const char *file = backend == VMAFHIP_BACKEND_HIP ? hip_file : cuda_file;
    return access(file, F_OK) == 0 ? file : NULL;
}

bool vh_driver_is_open(VmafHipBackend backend)
{
    const char *file = vh_driver_file(backend);
    return file && (VH_ON_WINDOWS || access(file, R_OK | W_OK) == 0);
}
