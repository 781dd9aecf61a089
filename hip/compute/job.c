/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/job.h"

VhGeometry vh_geometry(int width, int height, int depth, VmafHipChroma chroma)
{
    VhGeometry geometry = {
        .depth = depth,
        .chroma = chroma,
        .n_planes = chroma == VMAFHIP_CHROMA_NONE ? 1 : 3,
        .chroma_shift_x = chroma == VMAFHIP_CHROMA_420 || chroma == VMAFHIP_CHROMA_422,
        .chroma_shift_y = chroma == VMAFHIP_CHROMA_420,
        .width = {width},
        .height = {height},
    };
    for (int p = 1; p < geometry.n_planes; p++) {
        geometry.width[p] = VH_MAX(width >> geometry.chroma_shift_x, 1);
        geometry.height[p] = VH_MAX(height >> geometry.chroma_shift_y, 1);
    }
    return geometry;
}
