/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Motion: what the CPU loop and the kernel share. The difference of two frames is blurred. */
#ifndef VH_METRICS_MOTION_H
#define VH_METRICS_MOTION_H

#include "compute/portable.h"

enum { MOTION_RADIUS = 2, MOTION_TAPS = 2 * MOTION_RADIUS + 1, MOTION_WEIGHT_BITS = 16 };
enum { MOTION_OUTER = 3571, MOTION_INNER = 16004, MOTION_CENTRE = 26386 };

/* A group of 32 threads takes a tile. Its first and last thread only supply the border. */
enum {
    MOTION_THREADS = 128,
    MOTION_BLOCK_TILES = MOTION_THREADS / 32,
    MOTION_THREAD_COLUMNS = 4,
    MOTION_TILE_COLUMNS = 30 * MOTION_THREAD_COLUMNS,
    MOTION_TILE_ROWS = 12,
};

typedef struct MotionArgs {
    VhPlane earlier, current;
    int depth;
    uint64_t *sum; /* of the blurred difference's magnitudes, in 256ths of an 8-bit step */
} MotionArgs;

/*
 * Five neighbours times their weights, rounded to `shift` fewer bits. That sum needs 33 bits, so
 * this takes half of it; the bit that is lost cannot reach the result.
 */
VH_INLINE int motion_blur(int outer_pair, int inner_pair, int centre, int shift)
{
    const int half = MOTION_OUTER / 2 * outer_pair + (outer_pair >> 1) +
                     MOTION_INNER / 2 * inner_pair + MOTION_CENTRE / 2 * centre;
    return (half + (1 << (shift - 2))) >> (shift - 1);
}

/* `at` points into a row that is already blurred vertically. */
VH_INLINE uint32_t motion_magnitude(const int *at)
{
    const int blurred = motion_blur(at[-2] + at[2], at[-1] + at[1], at[0], MOTION_WEIGHT_BITS);
    return (uint32_t)(blurred < 0 ? -blurred : blurred);
}

#endif
