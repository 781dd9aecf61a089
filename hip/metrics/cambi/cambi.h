/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * CAMBI: what the CPU loops and the kernels share. A picture goes through four steps.
 *   mark      bring it to 10-bit levels, and mark the pixels that lie in flat surroundings
 *   despeckle take the mode of each 3x3 square, at five scales
 *   rate      give each marked pixel a value, from how often its own level and the nearby levels
 *             occur among the marked pixels of the window around it
 *   pool      sum the largest values of each scale
 */
#ifndef VH_METRICS_CAMBI_H
#define VH_METRICS_CAMBI_H

#include "metrics/common/sums/fixed_sum.h"

enum {
    CAMBI_SCALES = 5,
    CAMBI_LEVELS = 1025, /* deeper samples can round up to 1024 */
    CAMBI_MARK = 0x8000, /* a pixel is its level, plus this if it is marked */
    CAMBI_LEVEL_BITS = CAMBI_MARK - 1,
    CAMBI_FLAT_RADIUS = 3,
    CAMBI_MAX_CONTRAST = 32,
    CAMBI_MAX_WINDOW = 255, /* so that a count fits in 16 bits */
    CAMBI_MAX_SIDE = 16384,
    CAMBI_ROW_STEP = 32, /* a stride is a multiple of it */

    /* The smallest value to pool is found digit by digit. */
    CAMBI_DIGITS = 3,
    CAMBI_DIGIT_BITS = 10,
    CAMBI_BINS = 1 << CAMBI_DIGIT_BITS,
};

#define CAMBI_UNIT 0x1p-24

/* The shapes of the kernels' blocks. */
enum {
    CAMBI_MARK_THREADS = 128,
    CAMBI_MARK_COLUMNS = CAMBI_MARK_THREADS - 2 * CAMBI_FLAT_RADIUS,
    CAMBI_MARK_ROWS = 24,
    CAMBI_DESPECKLE_THREADS = 128,
    CAMBI_DESPECKLE_ROWS = 8,
    CAMBI_RATE_THREADS = 32,
    CAMBI_RATE_LEVELS = 296, /* two passes reach all that are visible by default */
    CAMBI_POOL_THREADS = 256,
    CAMBI_POOL_VALUES = 16384,
};

typedef struct CambiScale {
    int width, height, stride;
    uint32_t start;  /* of its pixels, and on a GPU of its values */
    uint32_t pooled; /* how many values count */
    int first_rate_block, first_pool_block;
} CambiScale;

/* The settings with which one of the two inputs is analysed. */
typedef struct CambiView {
    int width, height; /* after resampling */
    int window;
    int most_flat_unmarked;
    int rate_rows;                       /* of a block */
    CambiScale scales[CAMBI_SCALES + 1]; /* the last holds only the totals */
    uint16_t source_x[CAMBI_MAX_SIDE], source_y[CAMBI_MAX_SIDE];
} CambiView;

typedef struct CambiConstants {
    int depth;
    bool undither;       /* average each 2x2 square first */
    bool halve;          /* the first scale is half the size */
    int reach;           /* the largest contrast, rounded up to a multiple of 4 */
    int lowest, highest; /* the levels at which any contrast is visible */
    /* Bit n says that a step of n + 1 levels is visible at this level. */
    uint32_t visible[CAMBI_LEVELS];
    float weights[CAMBI_MAX_CONTRAST];
    float reciprocals[CAMBI_MAX_WINDOW * CAMBI_MAX_WINDOW + 1];
    CambiView views[2]; /* distorted, reference */
} CambiConstants;

/* The results of one scale. */
typedef struct CambiPool {
    VhFixedSum above; /* of the values above those in the last digit's bins */
    uint32_t bins[CAMBI_DIGITS][CAMBI_BINS];
} CambiPool;

typedef struct CambiArgs {
    VhPlane luma;
    const CambiConstants *constants;
    const CambiView *view;
    uint16_t *pixels; /* of all scales */
    float *values;    /* holds the marked picture until the first scale is despeckled */
    CambiPool *pools;
    int pass; /* the scale to despeckle, or the digit to count */
} CambiArgs;

/* For heatmaps_path: all scales' values as 16-bit samples, each at its own place. */
typedef struct CambiHeatArgs {
    const float *values;
    uint16_t *samples;
    uint32_t count;
    double gain;
} CambiHeatArgs;

/* As in libvmaf, a value just above the largest that it expects wraps round. */
VH_INLINE uint16_t cambi_heat(float value, double gain)
{
    return (uint16_t)(int32_t)(gain * value);
}

/* A shallower sample is shifted up, a deeper one rounded. */
VH_INLINE int cambi_level(int sample, int depth)
{
    return ((sample << 6) + (1 << (depth - 5))) >> (depth - 4);
}

/* The level that occurs twice, else the lowest. */
VH_INLINE uint16_t cambi_mode(uint16_t a, uint16_t b, uint16_t c)
{
    const uint16_t low = VH_MIN(a, b);
    const uint16_t high = VH_MAX(a, b);
    const uint16_t other = VH_MAX(low, c);
    const uint16_t lowest = VH_MIN(low, c);
    return other == high ? high : lowest;
}

/* What a scale is despeckled from: every step-th pixel of every step-th row. */
typedef struct CambiSource {
    const uint16_t *pixels;
    int stride, step;
} CambiSource;

VH_INLINE CambiSource cambi_source(const CambiArgs *args)
{
    const CambiScale *from = &args->view->scales[VH_MAX(args->pass - 1, 0)];
    const CambiSource marked = {(const uint16_t *)args->values, from->stride, 1};
    const CambiSource larger = {args->pixels + from->start, from->stride, 2};
    return args->pass ? larger : marked;
}

/* One contrast's value, from the counts of the pixel's own level and of those a step away. */
VH_INLINE float cambi_value(const float *reciprocals, float weight, int own, int darker,
                            int brighter)
{
    const int other = VH_MAX(darker, brighter);
    return weight * (float)own * (float)other * reciprocals[own + other];
}

/* A value is 0, or from 1/2 to below 2^18. Its key has 30 bits and sorts as it does. */
VH_INLINE uint32_t cambi_key(float value)
{
    const uint32_t quarter = 125U << 23;
    return VH_MAX(vh_float_bits(value), quarter) - quarter;
}

/* The value with a key other than 0, exactly, in units of CAMBI_UNIT. */
VH_INLINE uint64_t cambi_fixed(uint32_t key)
{
    return (uint64_t)((key & 0x7fffff) | 0x800000) << ((key >> 23) - 1) % 32;
}

/* The digits of a key before the given one. */
VH_INLINE uint32_t cambi_prefix(uint32_t key, int digit)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): there is a pass for each digit, no more */
    return key >> (CAMBI_DIGITS - digit) * CAMBI_DIGIT_BITS;
}

VH_INLINE uint32_t cambi_digit(uint32_t key, int digit)
{
    return cambi_prefix(key, digit + 1) % CAMBI_BINS;
}

/*
 * The bin that holds the wanted-th largest entry, or 0 if there are fewer. Takes the entries above
 * that bin off `wanted`.
 */
VH_INLINE int cambi_cut(const uint32_t *bins, int n_bins, uint32_t *wanted)
{
    int bin = n_bins - 1;
    for (; bin > 0 && bins[bin] < *wanted; bin--)
        *wanted -= bins[bin];
    return bin;
}

#endif
