/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Host memory for pictures and sums. */
#ifndef VH_BASE_MEMORY_H
#define VH_BASE_MEMORY_H

#include <stdlib.h>

/* Aligned to 256 bytes; release with free(). */
static inline void *vh_alloc_aligned(size_t size)
{
    void *memory;
    return posix_memalign(&memory, 256, size ? size : 1) ? NULL : memory;
}

#endif
