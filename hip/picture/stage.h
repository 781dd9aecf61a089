/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threaded copy of callers' frames into our layout. */
#ifndef VH_PICTURE_STAGE_H
#define VH_PICTURE_STAGE_H

#include "compute/cpu.h"
#include "compute/workers.h"
#include "picture/scaling.h"

/* One frame on its way to a buffer in our layout. */
typedef struct VhTransfer {
    VmafHipFormat format;
    VmafHipFrame frame;
    unsigned planes; /* 0: nothing to do */
    void *to;
    VhScaling scaling;
    bool is_pinned; /* and in our layout already, so a GPU reads it where it is */
} VhTransfer;

/* The layout in which a frame travels to a GPU: a small one stays small. */
static inline const VhLayout *vh_travel_layout(const VhTransfer *transfer, const VhLayout *layout)
{
    return transfer->scaling.size ? &transfer->scaling.source : layout;
}

VhConversion vh_conversion(const VhTransfer *transfer, const VhLayout *layout, int plane);

/*
 * Copies those of the two frames that are in host memory. With `for_gpu` they bypass the cache, and
 * are left for the device to scale. Returns whether any sample was beyond its depth, and so was
 * clamped.
 */
bool vh_stage(VhWorkers *workers, VhCpuLevel level, const VhLayout *layout,
              const VhTransfer transfers[2], bool for_gpu);

/* How many workers to start if they mainly copy. n_threads: as the user gave it, or 0. */
int vh_stage_workers(int n_threads);

typedef bool VhStageRows(const VhConversion *conversion, int first, int end, bool streaming);
VH_CPU_DECLARE(VhStageRows, vh_stage_rows);

#endif
