/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * VIF: what the CPU loop and the kernels share. Samples of every depth and scale are taken as
 * 16-bit ones, and filter weights add up to 2^16, so a variance of one 8-bit step is 2^16.
 */
#ifndef VH_METRICS_VIF_H
#define VH_METRICS_VIF_H

#include "compute/portable.h"

enum { VIF_SCALES = 4, VIF_MAX_RADIUS = 8, VIF_HALF = 1 << 15 };

/* The variance of the viewer's own noise. */
enum { VIF_NOISE = 1 << 17 };

/* Logarithms are counted in 2048ths. */
enum { VIF_LOG_ONE = 2048, VIF_LOG_ENTRIES = 4096 };

enum {
    VIF_THREADS = 256,
    VIF_BLOCK_COLUMNS = VIF_THREADS - 2 * VIF_MAX_RADIUS,
    VIF_TILE_ROWS = 8,
    VIF_MAX_BLOCK_ROWS = 8 * VIF_TILE_ROWS,
};

/* The blocks of vif_matrix.hip. A stage of 16-bit samples must be narrower to fit. */
enum {
    VIF_MATRIX_SIDE = 16,
    VIF_MATRIX_THREADS = 128,
    VIF_MATRIX_ROWS = VIF_MATRIX_THREADS / 32 * VIF_MATRIX_SIDE,
    VIF_MATRIX_COLUMNS_8 = 8 * VIF_MATRIX_SIDE,
    VIF_MATRIX_COLUMNS_16 = 6 * VIF_MATRIX_SIDE,
};

/* One scale's sums over its pixels. A pixel is flat if the reference varies less than the noise. */
enum { VIF_KEPT, VIF_OFFERED, VIF_FLAT_VARIANCE, VIF_FLAT_COUNT, VIF_SUMS };

enum { VIF_ABOVE_ONE = 1, VIF_ONE = 2 };

typedef struct VifArgs {
    VhPlane reference, distorted;
    uint16_t *next_reference, *next_distorted; /* the next scale, of half the size */
    int next_stride;
    int depth;
    int block_rows; /* a multiple of VIF_TILE_ROWS */
    double gain_limit;
    float fast_gain_limit; /* see vif_fast_split */
    int limits; /* VIF_ABOVE_ONE and VIF_ONE: the gain limits for which sums are wanted */
    const int16_t *log_table;
    uint64_t *sums;              /* NULL: only make the next scale */
    uint64_t *sums_without_gain; /* those for a gain limit of 1 too, or NULL */
    float *terms;                /* each pixel's vif_loss, or NULL */
} VifArgs;

VH_INLINE int vif_radius(int scale)
{
    return VIF_MAX_RADIUS >> scale;
}

/* A scale's filter is also the one that makes it from the scale before. 0 beyond the radius. */
VH_INLINE uint32_t vif_weight(int scale, int offset)
{
    const uint16_t from_centre[VIF_SCALES][VIF_MAX_RADIUS + 2] = {
        {7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489},
        {14692, 12590, 7925, 3663, 1244},
        {26386, 16004, 3571},
        {43728, 10904},
    };
    return from_centre[scale][offset < 0 ? -offset : offset];
}

/*
 * A float's bit pattern is nearly its logarithm already. The table corrects it, with one entry for
 * a run of eight mantissas. The macros serve vectors too.
 */
enum { VIF_LOG_RUN_BITS = 3, VIF_LOG_EXTRA_BITS = 4 };
#define VIF_LOG_ENTRY(key) ((key) >> VIF_LOG_RUN_BITS & (VIF_LOG_ENTRIES - 1))
#define VIF_LOG_OF_KEY(key, correction) (((key) + (correction)) >> VIF_LOG_EXTRA_BITS)

VH_INLINE int vif_log_key(int value)
{
    /* With the 17th bit cleared, rounding to a float cannot carry into the first 16. */
    return (int)(vh_float_bits((float)(value & ~(value >> 16))) >> 8);
}

/* The base 2 logarithm of a positive value's 16 leading bits, plus a float's bias of 127. */
VH_INLINE int vif_log(const int16_t *table, int value)
{
    const int key = vif_log_key(value);
    return VIF_LOG_OF_KEY(key, table[VIF_LOG_ENTRY(key)]);
}

enum { VIF_LOG_NOISE = (127 + 17) * VIF_LOG_ONE }; /* vif_log(VIF_NOISE) */

/* A pixel's (co)variances. They stay below 2^30 + 2^17, and rounding can make any negative. */
typedef struct VifVariances {
    int reference, distorted, shared;
} VifVariances;

/* Those of a GPU thread's pixels. */
enum { VIF_RUN = VIF_TILE_ROWS };
typedef struct VifPixels {
    int reference[VIF_RUN], distorted[VIF_RUN], shared[VIF_RUN];
} VifPixels;

/* The means are in units of 2^-24 8-bit steps, and their product in 2^-16 squared steps. */
VH_INLINE uint32_t vif_product_of_means(uint32_t mean_a, uint32_t mean_b)
{
    return (uint32_t)(((uint64_t)mean_a * mean_b + (1U << 31)) >> 32);
}

VH_INLINE int vif_covariance(uint32_t product, uint32_t mean_a, uint32_t mean_b)
{
    return (int)(product - vif_product_of_means(mean_a, mean_b));
}

/* The distorted variance, split into what a gain on the reference explains, and the rest. */
typedef struct VifSplit {
    int signal, residual;
} VifSplit;

/* For a pixel that is not flat, with no negative variance. Every rounding is part of the metric. */
VH_INLINE VifSplit vif_split(VifVariances v, double gain_limit)
{
    const double gain = v.shared / (v.reference + 65536 * 1e-10);
    const double limited = VH_MIN(gain, gain_limit);
    const int residual = (int)(v.distorted - gain * v.shared);
    const VifSplit split = {(int)(limited * limited * v.reference), VH_MAX(residual, 0)};
    return split;
}

/* A GPU thread stores so many terms at once. */
VH_INLINE int vif_terms_stride(int width)
{
    return VH_ALIGN_UP(width, VIF_TILE_ROWS);
}

/* The bits that a pixel offers and does not keep. Below 0 where its contrast has been raised. */
VH_INLINE float vif_loss(const VifArgs *args, VifVariances v)
{
    v.distorted = VH_MAX(v.distorted, 0);
    if (v.reference < VIF_NOISE)
        return (float)v.distorted * (1.0F / 16384 / (255 * 255));
    v.shared = v.distorted ? VH_MAX(v.shared, 0) : 0;
    const VifSplit split = vif_split(v, args->gain_limit);
    const int16_t *table = args->log_table;
    const int noise = split.residual + VIF_NOISE;
    const int offered = vif_log(table, v.reference + VIF_NOISE) - VIF_LOG_NOISE;
    const int kept = vif_log(table, split.signal + noise) - vif_log(table, noise);
    return (float)(offered - kept) / VIF_LOG_ONE;
}

#endif
