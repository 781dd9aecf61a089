/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A context's preallocated pictures. Those on the host come from the spares, and the stock only
 * counts how many the program holds. It keeps those on a device itself.
 */
#ifndef VH_LIBVMAF_STOCK_H
#define VH_LIBVMAF_STOCK_H

#include "libvmaf/spares.h"

typedef struct VhStock VhStock;

/* `device` is NULL for pictures on the host. NULL if memory is short. */
VhStock *vh_stock_create(const VmafHipFormat *format, unsigned limit, const VhPlace *device);
/* It lives on until its last picture is back. Takes NULL. */
void vh_stock_close(VhStock *stock);

/* Waits while the program holds as many as the limit. */
int vh_stock_fetch(VhStock *stock, VmafPicture *picture);

/* For any buffer that leaves the program's hands. */
void vh_stock_write_off(VmafRef *buffer);
/* For a buffer on a device that has lost its last user. */
void vh_stock_take_back(VmafRef *buffer);

#endif
