/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The GPU side of decimate.h. */
#ifndef VH_METRICS_COMMON_FILTERS_DECIMATE_KERNEL_H
#define VH_METRICS_COMMON_FILTERS_DECIMATE_KERNEL_H

#include "metrics/common/filters/decimate.h"
#include "metrics/common/filters/float_column_kernel.h"

/* sources[index], without the variable index that would copy the argument to memory. */
VH_DEVICE VhFloatSource vh_decimate_source(const VhDecimation &work, unsigned index)
{
    const auto pick = [index](VhPlane a, VhPlane b, VhPlane c, VhPlane d) {
        const VhPlane first_three[3] = {a, b, c};
        const VhPlane plane = vh_plane_of(first_three, index);
        return VhPlane{index == 3 ? d.data : plane.data, a.width, a.height,
                       index == 3 ? d.stride : plane.stride};
    };
    const auto &all = work.sources;
    return {pick(all[0].plane, all[1].plane, all[2].plane, all[3].plane),
            pick(all[0].minus, all[1].minus, all[2].minus, all[3].minus), all[0].sample_size,
            all[0].form};
}

/* vh_decimate_column, with a branch-free loop for the common case, so that its loads overlap. */
VH_DEVICE float vh_decimate_any_column(const VhDecimation &work, VhFloatSource source, int x, int y)
{
    if (work.resampler.method != VH_RESAMPLE_NONE || source.minus.data)
        return vh_decimate_column(&work, &source, x, y);
    const VhFloatColumn column = vh_float_column(source, vh_mirror(x, work.resampler.width));
    const int top = y * work.step - work.n_taps / 2;
    float sum = 0;
#pragma unroll 4
    for (int k = 0; k < work.n_taps; k++)
        sum += work.taps[k] * vh_column_at(column, vh_mirror(top + k, work.resampler.height));
    return sum;
}

/* The body of a module's kernel `decimate`. A block makes part of row blockIdx.y from source
 * blockIdx.z. */
VH_DEVICE void vh_decimate(const VhDecimation work)
{
    __shared__ float columns[VH_DECIMATE_THREADS];
    const int thread = (int)threadIdx.x, y = (int)blockIdx.y;
    const int pitch = vh_decimate_pitch(&work), block_width = vh_decimate_block_width(&work);
    const int left = (int)blockIdx.x * block_width;
    const int n_outputs = VH_MIN(block_width, work.width - left);

    if (thread < (n_outputs - 1) * pitch + work.n_taps) {
        const int x = (left + thread / pitch) * work.step + thread % pitch - work.n_taps / 2;
        columns[thread] = vh_decimate_any_column(work, vh_decimate_source(work, blockIdx.z), x, y);
    }
    __syncthreads();
    if (thread < n_outputs)
        vh_decimated_row(&work, (int)blockIdx.z, y)[left + thread] =
            vh_filter_at(columns + (ptrdiff_t)thread * pitch, 1, work.taps, work.n_taps);
}

#endif
