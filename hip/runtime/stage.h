/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threaded copy of callers' frames into our layout. */
#ifndef VH_RUNTIME_STAGE_H
#define VH_RUNTIME_STAGE_H

#include "runtime/convert.h"
#include "runtime/cpu.h"
#include "runtime/layout.h"
#include "runtime/pool.h"

/* One frame on its way to a buffer in our layout. */
typedef struct VhTransfer {
    VmafHipFormat format;
    VmafHipFrame frame;
    unsigned planes; /* 0: nothing to do */
    void *to;
} VhTransfer;

VhConversion vh_conversion(const VhTransfer *transfer, const VhLayout *layout, int plane);

/*
 * Copies those of the two frames that are in host memory. `streaming` keeps them out of the cache.
 * Returns whether any sample was beyond its depth, and so was clamped.
 */
bool vh_stage(VhPool *pool, VhCpuLevel level, const VhLayout *layout, const VhTransfer transfers[2],
              bool streaming);

/* The size of a pool that mainly copies. n_threads: as the user gave it, or 0. */
int vh_stage_workers(int n_threads);

typedef bool VhStageRows(const VhConversion *conversion, int first, int end, bool streaming);
VH_CPU_DECLARE(VhStageRows, vh_stage_rows);

#endif
