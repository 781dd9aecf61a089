/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guard warns when a neighbouring reference frame keeps matching better than the paired one. */
#ifndef VH_CORE_GUARD_H
#define VH_CORE_GUARD_H

#include "vmafhip.h"

typedef struct VhGuard VhGuard;

/* NULL if memory is short. Release with free(). */
VhGuard *vh_guard_create(void);

/*
 * `record` is the record of the internal metric "thumbnail". Pairs come in order. Returns a warning
 * that lasts until the next call, or NULL.
 */
const char *vh_guard_add(VhGuard *guard, int64_t frame, const void *record);

#endif
