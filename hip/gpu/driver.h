/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a vendor's driver is there, by its files: starting it would take a third of a second. */
#ifndef VH_GPU_DRIVER_H
#define VH_GPU_DRIVER_H

#include "vmafhip.h"

#ifdef _WIN32
#define VH_CUDA_LIBRARY "nvcuda.dll"
#define VH_LIBRARY_PLACE "in the system's folder"
#define VH_HIP_LIBRARIES "amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"
#else
#define VH_CUDA_LIBRARY "libcuda.so.1"
#define VH_LIBRARY_PLACE "on the loader's path"
#endif

/* A file that only such a driver brings, or NULL. `backend` is HIP or CUDA. */
const char *vh_driver_file(VmafHipBackend backend);

/* Whether there is one, and this user may use it. */
bool vh_driver_is_open(VmafHipBackend backend);

#endif
