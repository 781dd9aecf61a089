/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* float_ssim shrinks both pictures by averaging boxes: what the CPU loop and the kernel share. */
#ifndef VH_METRICS_FLOAT_SSIM_H
#define VH_METRICS_FLOAT_SSIM_H

#include "metrics/common/ssim/window.h"

enum { FLOAT_SSIM_SHRINK_COLUMNS = 32, FLOAT_SSIM_SHRINK_ROWS = 4 };

/* The first column, or row, of a box. Boxes are centred, and reflected at the borders. */
VH_INLINE int float_ssim_box_start(int at, int factor)
{
    return at * factor - factor / 2;
}

VH_INLINE float float_ssim_box_weight(int factor)
{
    return 1 / (float)(factor * factor);
}

#endif
