/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a decimation on either kind of backend. */
#ifndef VH_METRICS_COMMON_FILTERS_DECIMATE_HOST_H
#define VH_METRICS_COMMON_FILTERS_DECIMATE_HOST_H

#include "compute/cpu.h"
#include "compute/job.h"
#include "metrics/common/filters/decimate.h"

typedef void VhDecimate(const VhJob *job, const VhDecimation *work);

VH_CPU_DECLARE(VhDecimate, vh_decimate_cpu);

/* What that needs of a thread's own buffer. */
static inline size_t vh_decimate_local_size(int input_width, int n_taps)
{
    return (size_t)(n_taps + 2) * vh_float_stride(input_width + 2 * VH_MAX_TAPS) * sizeof(float);
}

/* The metric's module needs a kernel `decimate` that calls vh_decimate. */
static inline void vh_decimate_gpu(const VhJob *job, const VhDecimation *work)
{
    const int block_width = vh_decimate_block_width(work);
    const VhDim grid = {VH_DIV_UP(work->width, block_width), work->height, work->n_sources};
    vh_launch(job, "decimate", grid, (VhDim){VH_DECIMATE_THREADS, 1, 1}, work, sizeof *work);
}

#endif
