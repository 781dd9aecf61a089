/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threaded copy of callers' frames into our layout. */
#ifndef VH_PICTURE_STAGE_H
#define VH_PICTURE_STAGE_H

#include "compute/cpu.h"
#include "compute/workers.h"
#include "picture/scaling.h"

/* The parts of a frame, each of which has a layout of its own. */
enum { VH_YUV_PART, VH_RGB_PART, VH_ALPHA_PART, VH_PARTS };

/* One frame on its way to a buffer in our layout. */
typedef struct VhTransfer {
    VmafHipFormat format;
    VmafHipFrame frame;
    unsigned planes; /* 0: nothing to do */
    void *to;
    VhScaling scaling;
    /* If set, a frame that is scaled is also kept here at its own size, for converters. */
    void *unscaled;
    unsigned left_unscaled; /* the planes that only those read */
    bool is_pinned;         /* and in our layout already, so a GPU reads it where it is */
    uint32_t index_line;    /* where its first index starts, once it is packed */
} VhTransfer;

/* The layout in which a frame is uploaded. One that needs scaling is uploaded at its own size. */
static inline const VhLayout *vh_upload_layout(const VhTransfer *transfer, const VhLayout *layout)
{
    return transfer->scaling.size ? &transfer->scaling.source : layout;
}

VhConversion vh_conversion(const VhTransfer *transfer, const VhLayout *layout, int plane);

static inline VhDim vh_import_grid(const VhConversion *plane)
{
    return (VhDim){VH_DIV_UP(plane->columns, VH_IMPORT_THREADS_X * VH_IMPORT_SAMPLES),
                   VH_DIV_UP(plane->rows, VH_IMPORT_THREADS_Y), 1};
}

/*
 * Copies or scales two frames into host memory. Returns whether any sample was beyond its depth,
 * and so was clamped.
 */
bool vh_stage(VhWorkers *workers, VhCpuLevel level, const VhLayout *layout,
              const VhTransfer transfers[2]);

typedef bool VhStageRows(const VhConversion *conversion, int first, int end);
VH_CPU_DECLARE(VhStageRows, vh_stage_rows);

#endif
