/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef VH_METRICS_FLOAT_MS_SSIM_STATE_H
#define VH_METRICS_FLOAT_MS_SSIM_STATE_H

#include "metrics/common/ssim/window_host.h"
#include "metrics/float_ms_ssim/float_ms_ssim.h"

/* The CPU halves tiles, and keeps the even and the odd columns of their rows apart. */
enum { MS_SSIM_TILE_COLUMNS = 256, MS_SSIM_TILE_ROWS = 64 };

typedef struct MsSsimLines {
    double sums[MS_SSIM_TILE_COLUMNS];
    float ring[MS_SSIM_TAPS][2][MS_SSIM_TILE_COLUMNS + 16];
    float line[2 * (MS_SSIM_TILE_COLUMNS + MS_SSIM_RADIUS)];
} MsSsimLines;

VH_CPU_DECLARE(VhRun, vh_float_ms_ssim_cpu);

#endif
