/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/ssim/window_kernel.h"
#include "metrics/float_ssim/float_ssim.h"

VH_DEVICE float box_mean(const VhFloatSource &source, int x, int y, int factor)
{
    const float weight = float_ssim_box_weight(factor);
    const int left = float_ssim_box_start(x, factor), top = float_ssim_box_start(y, factor);
    double sum = 0;
    for (int down = 0; down < factor; down++) {
        const int row = vh_reflect(top + down, source.plane.height);
#pragma unroll 4
        for (int across = 0; across < factor; across++) {
            const int column = vh_reflect(left + across, source.plane.width);
            sum = vh_add_product(sum, vh_source_at(&source, column, row), weight, false);
        }
    }
    return (float)sum;
}

/* A thread takes one box of side blockIdx.z. */
VH_KERNEL(float_ssim_shrink, VhSsimArgs, FLOAT_SSIM_SHRINK_COLUMNS *FLOAT_SSIM_SHRINK_ROWS)
{
    const VhSsimLevel level = args.pyramid->levels[1];
    const int x = (int)(blockIdx.x * FLOAT_SSIM_SHRINK_COLUMNS + threadIdx.x);
    const int y = (int)(blockIdx.y * FLOAT_SSIM_SHRINK_ROWS + threadIdx.y);
    if (x >= level.width || y >= level.height)
        return;
    const VhFloatSource source = vh_ssim_source(&args, 0, (int)blockIdx.z);
    vh_ssim_plane(&args, 1, (int)blockIdx.z)[y * vh_float_stride(level.width) + x] =
        source.sample_size == 1 ? box_mean(vh_plain_source(source, 1), x, y, args.factor)
                                : box_mean(vh_plain_source(source, 2), x, y, args.factor);
}

VH_KERNEL(float_ssim_score, VhSsimArgs, VH_SSIM_THREAD_LIMIT)
{
    vh_ssim_score<false>(args);
}
