/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR: what the CPU loop and the kernel share. */
#ifndef VH_METRICS_PSNR_H
#define VH_METRICS_PSNR_H

#include "compute/portable.h"

enum { PSNR_THREADS = 256, PSNR_BLOCK_ROWS = 8, PSNR_CHUNK_BYTES = 16 };

typedef struct PsnrArgs {
    VhPlane reference[3], distorted[3];
    uint64_t *squared_error; /* by plane */
    float *terms;            /* luma's squared errors, or NULL */
} PsnrArgs;

VH_INLINE uint32_t psnr_squared_error(int reference, int distorted)
{
    const uint32_t error = (uint32_t)(reference - distorted);
    return error * error;
}

VH_INLINE void psnr_store_term(const PsnrArgs *args, int x, int y, bool wide)
{
    const int reference = vh_sample(vh_row(args->reference[0], y, wide), x, wide);
    const int distorted = vh_sample(vh_row(args->distorted[0], y, wide), x, wide);
    args->terms[(ptrdiff_t)y * args->reference[0].width + x] =
        (float)psnr_squared_error(reference, distorted);
}

#endif
