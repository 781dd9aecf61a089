/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public headers. What they declare is exported, and nothing else. */
#ifndef VH_LIBVMAF_API_H
#define VH_LIBVMAF_API_H

#pragma GCC visibility push(default)
#include "libvmaf/include/libvmaf/libvmaf.h"
#include "libvmaf/include/libvmaf/libvmaf_cuda.h"
#include "libvmaf/include/libvmaf/version.h"
#pragma GCC visibility pop

#endif
