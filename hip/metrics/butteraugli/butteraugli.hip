/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/butteraugli/distance_kernel.h"
#include "metrics/butteraugli/split_kernel.h"

VH_KERNEL(butteraugli_cones, BaSplitArgs, VH_ROOM_FOR(3, BA_THREADS))
{
    ba_split_block<BA_CONES, BA_CONE_BLOCK_ROWS>(args);
    if (args.halved)
        ba_halve_block(args);
}

VH_KERNEL(butteraugli_low, BaSplitArgs, VH_ROOM_FOR(4, BA_THREADS))
{
    ba_split_block<BA_LOW, BA_BLOCK_ROWS>(args);
}

VH_KERNEL(butteraugli_medium, BaSplitArgs, VH_ROOM_FOR(4, BA_THREADS))
{
    ba_split_block<BA_MEDIUM, BA_BLOCK_ROWS>(args);
}

VH_KERNEL(butteraugli_high, BaSplitArgs, VH_ROOM_FOR(4, BA_THREADS))
{
    ba_split_block<BA_HIGH, BA_BLOCK_ROWS>(args);
}

VH_KERNEL(butteraugli_mask, BaSplitArgs, BA_THREADS)
{
    ba_split_block<BA_MASK, BA_BLOCK_ROWS>(args);
}

VH_KERNEL(butteraugli_distances, BaDistanceArgs, VH_ROOM_FOR(2, BA_THREADS))
{
    ba_measure_tile(args);
}
