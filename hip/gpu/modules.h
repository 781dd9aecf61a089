/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loading the embedded kernels on a device. A module holds those of one source file. */
#ifndef VH_GPU_MODULES_H
#define VH_GPU_MODULES_H

#include "gpu/device.h"

/*
 * The names are literals. A module is only wanted until the next vh_load_modules, since several
 * load faster together. Both do nothing after the device has failed.
 */
void vh_want_module(VhDevice *device, const char *name);
int vh_load_modules(VhDevice *device);

/* Loads the module if need be. NULL after a failure. */
VhFunction vh_find_kernel(VhDevice *device, const char *module, const char *name);

void vh_unload_modules(VhDevice *device);

#endif
