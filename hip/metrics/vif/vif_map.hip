/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A second pass over each scale, for the terms of VIF's map: the first keeps no pixel's own. */
#include "metrics/vif/tile_kernel.h"

template <int SCALE, bool WIDE>
VH_DEVICE void store_run(const VifArgs &args, int left, int top, Tile &tile, const Waiting &waiting)
{
    const int x = left + run_column(), y = top + run_row();
    const bool has_run =
        run_column() < VIF_BLOCK_COLUMNS && x < args.reference.width && y < args.reference.height;
    Means means;
    VifPixels pixels;
    find_variances<SCALE, WIDE>(tile, waiting, has_run, means, pixels);
    if (!has_run)
        return;
    find_shared_variances<SCALE, WIDE>(tile, means, pixels);
    VhVector<float, RUN> losses;
#pragma unroll
    for (int i = 0; i < RUN; i++)
        losses.at[i] =
            vif_loss(&args, {pixels.reference[i], pixels.distorted[i], pixels.shared[i]});
    *(VhVector<float, RUN> *)(args.terms + (y * vif_terms_stride(args.reference.width) + x)) =
        losses;
}

template <int SCALE, bool WIDE> VH_DEVICE void map_block(const VifArgs &args)
{
    walk_tiles<SCALE, WIDE>(args, [&](int left, int top, Tile &tile, const Waiting &waiting)
                                      __attribute__((always_inline)) {
                                          store_run<SCALE, WIDE>(args, left, top, tile, waiting);
                                      });
}

#define VIF_KERNEL(name, scale, wide)                                                              \
    VH_KERNEL(name, VifArgs, VH_ROOM_FOR(2, VIF_THREADS))                                          \
    {                                                                                              \
        map_block<scale, wide>(args);                                                              \
    }

VIF_KERNEL(vif_map_0_8, 0, false)
VIF_KERNEL(vif_map_0_16, 0, true)
VIF_KERNEL(vif_map_1, 1, true)
VIF_KERNEL(vif_map_2, 2, true)
VIF_KERNEL(vif_map_3, 3, true)
