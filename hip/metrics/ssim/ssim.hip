/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/ssim/tile_kernel.h"

VH_KERNEL(ssim_8, SsimArgs, VH_ROOM_FOR(5, SSIM_THREADS))
{
    add_tile<false, FAST>(args);
}

VH_KERNEL(ssim_10, SsimArgs, VH_ROOM_FOR(4, SSIM_THREADS))
{
    add_tile<true, FAST>(args);
}

VH_KERNEL(ssim_16, SsimArgs, SSIM_THREADS)
{
    add_tile<true, PLAIN>(args);
}
