/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SSIM's kernels that also store the terms of its map. */
#include "metrics/ssim/tile_kernel.h"

VH_KERNEL(ssim_map_8, SsimArgs, SSIM_THREADS)
{
    add_tile<false, MAP>(args);
}

VH_KERNEL(ssim_map_16, SsimArgs, SSIM_THREADS)
{
    add_tile<true, MAP>(args);
}
