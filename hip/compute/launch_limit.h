/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Windows resets a GPU whose kernel runs for two seconds. At 8K, built-in graphics would come near
 * that in the kernels that work mostly in doubles, so there those take a picture in parts.
 */
#ifndef VH_COMPUTE_LAUNCH_LIMIT_H
#define VH_COMPUTE_LAUNCH_LIMIT_H

#include <limits.h>

#include "base/path.h"

/* The most blocks for one launch of such a kernel, if each takes `samples` samples. */
static inline int vh_most_blocks(int samples)
{
    return (VH_ON_WINDOWS ? 1 << 21 : INT_MAX) / samples;
}

#endif
