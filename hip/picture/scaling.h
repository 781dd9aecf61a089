/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How one input's frames get the size and the chroma layout that the metrics see. */
#ifndef VH_PICTURE_SCALING_H
#define VH_PICTURE_SCALING_H

#include "compute/cpu.h"
#include "picture/layout.h"
#include "picture/scale.h"
#include "picture/taps.h"

typedef struct VhScaling {
    size_t size;           /* of the tables; 0 if the input needs no scaling */
    const uint8_t *tables; /* wherever the backend reads them */
    VhLayout source;       /* the frame at its own size and depth */
    struct {
        size_t first, weights; /* offsets in the tables */
        int taps;
    } axes[2][2]; /* luma and chroma; across and down */
} VhScaling;

/* `planes` has bit p set for each plane that is read. */
bool vh_needs_scaling(const VmafHipFormat *format, const VhGeometry *target, unsigned planes);

/* Leaves zeros if none is needed. *tables gets what the caller must free. */
int vh_scaling_make(VhScaling *scaling, void **tables, const VmafHipFormat *format,
                    const VhGeometry *target, unsigned planes, const VhKernel *kernel,
                    const VmafHipMessages *messages);

/* `picture` is a buffer of that layout. */
VhScalePlane vh_scale_plane(const VhScaling *scaling, VhConversion source, const VhLayout *layout,
                            void *picture, int plane);

static inline VhDim vh_scale_grid(const VhScalePlane *plane)
{
    return (VhDim){VH_DIV_UP(plane->columns, VH_SCALE_COLUMNS),
                   VH_DIV_UP(plane->rows, VH_SCALE_ROWS), 1};
}

/* Makes the target's rows from `first` up to `end`. Returns whether a sample was beyond its depth.
 */
typedef bool VhScaleRows(const VhScalePlane *plane, int first, int end);
VH_CPU_DECLARE(VhScaleRows, vh_scale_rows);

#endif
