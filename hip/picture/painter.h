/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Paints a metric's map on the backend, where its terms are, as one block of memory. */
#ifndef VH_PICTURE_PAINTER_H
#define VH_PICTURE_PAINTER_H

#include "compute/job.h"
#include "picture/paint.h"

typedef struct VhCanvas {
    VmafHipMapStyle style;
    int n_planes;
    size_t offset[3], pitch[3], size;
} VhCanvas;

VhCanvas vh_canvas(const VhGeometry *geometry, VmafHipMapStyle style);

/* The job has the terms, and the recipe as its constants. */
typedef void VhPaint(const VhJob *job, const VhCanvas *canvas, void *pixels);
VhPaint vh_paint_gpu;
VH_CPU_DECLARE(VhPaint, vh_paint_cpu);

VhPaintArgs vh_paint_args(const VhJob *job, const VhCanvas *canvas, void *pixels);

#endif
