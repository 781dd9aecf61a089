/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CIEDE2000: what the CPU loop and the kernel share. */
#ifndef VH_METRICS_CIEDE_H
#define VH_METRICS_CIEDE_H

#include "metrics/ciede/colour.h"
#include "metrics/common/sums/fixed_sum.h"

enum { CIEDE_THREADS = 128, CIEDE_TILE_HEIGHT = 8 };

/* A difference is far below 2^12, so 2^14 of them fit a partial sum. */
#define CIEDE_UNIT 0x1p-38

/* A chroma sample serves each pixel that it covers, with no interpolation. */
typedef struct CiedeFormat {
    CiedeRange range;
    int shift_x, shift_y;
    bool wide;
} CiedeFormat;

/* At 8 bits, the linear light of the two primaries that depend on two samples only. */
typedef struct CiedeTables {
    double red[256][256];  /* by Cr, then luma */
    double blue[256][256]; /* by Cb, then luma */
} CiedeTables;

typedef struct CiedeArgs {
    VhPlane reference[3], distorted[3];
    CiedeFormat format;
    const CiedeTables *tables;
    VhFixedSum *difference;
} CiedeArgs;

#endif
