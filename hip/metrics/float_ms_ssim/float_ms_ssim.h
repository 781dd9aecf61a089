/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* float_ms_ssim halves both pictures four times: what the CPU loop and the kernel share. */
#ifndef VH_METRICS_FLOAT_MS_SSIM_H
#define VH_METRICS_FLOAT_MS_SSIM_H

#include "metrics/common/ssim/window.h"

enum {
    MS_SSIM_RADIUS = 4,
    MS_SSIM_TAPS = 2 * MS_SSIM_RADIUS + 1,
    /* A block of the halving kernel. */
    MS_SSIM_BLOCK_COLUMNS = 60,
    MS_SSIM_BLOCK_ROWS = 16,
    MS_SSIM_THREAD_ROWS = VH_SSIM_ROW_STEP,
    MS_SSIM_THREADS = 256,
};

/* The low-pass filter of the 9/7 wavelet. Its rounding to six decimals makes it inseparable. */
VH_INLINE float ms_ssim_weight(int down, int across)
{
    VH_TABLE float by_distance[MS_SSIM_RADIUS + 1][MS_SSIM_RADIUS + 1] = {
        {0.363505F, 0.160885F, -0.047149F, -0.010146F, 0.016114F},
        {0.160885F, 0.071207F, -0.020867F, -0.004490F, 0.007132F},
        {-0.047149F, -0.020867F, 0.006115F, 0.001316F, -0.002090F},
        {-0.010146F, -0.004490F, 0.001316F, 0.000283F, -0.000450F},
        {0.016114F, 0.007132F, -0.002090F, -0.000450F, 0.000714F},
    };
    return by_distance[__builtin_abs(down - MS_SSIM_RADIUS)]
                      [__builtin_abs(across - MS_SSIM_RADIUS)];
}

#endif
