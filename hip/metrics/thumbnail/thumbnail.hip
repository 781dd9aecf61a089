/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/kernel.h"
#include "metrics/thumbnail/thumbnail.h"

/* A block makes one row of the distorted picture's thumbnail, or of the reference's. */
VH_KERNEL(thumbnail_rows, ThumbnailArgs, VMAFHIP_THUMBNAIL_WIDTH)
{
    const int column = (int)threadIdx.x, row = (int)blockIdx.x;
    ThumbnailSource source = args.distorted;
    if (blockIdx.y)
        source.data = args.reference.data;
    VmafHipThumbnail *to = blockIdx.y ? &args.thumbnails->reference : &args.thumbnails->distorted;
    to->cells[row * VMAFHIP_THUMBNAIL_WIDTH + column] = thumbnail_cell(source, column, row);
}
