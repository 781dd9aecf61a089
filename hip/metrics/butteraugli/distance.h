/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From Butteraugli's bands to a pixel's distance, and from distances to the sums of their powers.
 */
#ifndef VH_METRICS_BUTTERAUGLI_DISTANCE_H
#define VH_METRICS_BUTTERAUGLI_DISTANCE_H

#include "metrics/butteraugli/bands.h"

/* How far a pixel's distance looks, in the gaps and in the activity. */
enum { BA_REACH = 4, BA_CALM_STEP = 3 };

/* The two values that are (x, y) from the centre, either way. */
VH_INLINE float ba_ends(const float *centre, ptrdiff_t x, ptrdiff_t y)
{
    return centre[x + y] + centre[-x - y];
}

/*
 * Both of these add the squared sums along 16 lines through a pixel, so that a gap which runs along
 * an edge counts more than noise. The star of lines is symmetric: each turn of a loop takes an axis
 * `u` with the other one as `v`, or a diagonal.
 */
VH_INLINE float ba_add_dotted_lines(float sum, const float *centre, ptrdiff_t stride)
{
#pragma unroll
    for (int turn = 0; turn < 4; turn++) {
        const ptrdiff_t u = turn < 2 ? 1 : stride, other = turn < 2 ? stride : 1;
        const ptrdiff_t v = turn % 2 ? -other : other;
        const float inner = *centre + ba_ends(centre, 2 * u, v);
        const float lines[4] = {
            inner + ba_ends(centre, 4 * u, v),
            inner + ba_ends(centre, 4 * u, 2 * v),
            inner + ba_ends(centre, 3 * u, 2 * v),
            turn == 0 || turn == 3
                ? *centre + ba_ends(centre, 2 * u, 0) + ba_ends(centre, 4 * u, 0)
                : *centre + ba_ends(centre, 2 * u, 2 * v) + ba_ends(centre, 3 * u, 3 * v),
        };
#pragma unroll
        for (int i = 0; i < 4; i++)
            sum = vh_fma(lines[i], lines[i], sum);
    }
    return sum;
}

VH_INLINE float ba_add_solid_lines(float sum, const float *centre, ptrdiff_t stride)
{
#pragma unroll
    for (int turn = 0; turn < 2; turn++) {
        const ptrdiff_t u = turn ? stride : 1, v = turn ? 1 : stride;
        const float inner = *centre + ba_ends(centre, u, 0);
#pragma unroll
        for (int lean = -1; lean <= 1; lean++) {
            const float line = inner + ba_ends(centre, 2 * u, lean * v) +
                               ba_ends(centre, 3 * u, lean * v) + ba_ends(centre, 4 * u, lean * v);
            sum = vh_fma(lean ? line + line : line, line, sum); /* the star has these twice */
        }
        const ptrdiff_t down = turn ? -stride : stride;
        const float corner = *centre + ba_ends(centre, 1, down);
        const float lines[3] = {
            corner + ba_ends(centre, 2, 2 * down) + ba_ends(centre, 3, 3 * down),
            corner + ba_ends(centre, 1, 2 * down) + ba_ends(centre, 2, 3 * down),
            corner + ba_ends(centre, 2, down) + ba_ends(centre, 3, 2 * down),
        };
#pragma unroll
        for (int i = 0; i < 3; i++)
            sum = vh_fma(lines[i], lines[i], sum);
    }
    return sum;
}

/* Gaps beyond the picture are 0. */
VH_INLINE float ba_add_lines(float sum, bool solid, const float *centre, ptrdiff_t stride)
{
    return solid ? ba_add_solid_lines(sum, centre, stride)
                 : ba_add_dotted_lines(sum, centre, stride);
}

#define BA_NO_ACTIVITY __builtin_inff() /* beyond the picture */

/*
 * Masking comes from the least active places nearby: a blend of the three lowest of nine
 * activities. None is negative, so their bits sort as they do.
 */
VH_INLINE float ba_masking(const float *centre, ptrdiff_t stride)
{
    uint32_t first = vh_float_bits(*centre), second = vh_float_bits(2 * *centre), third = second;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        if (i == 4)
            continue;
        const uint32_t next =
            vh_float_bits(centre[BA_CALM_STEP * ((i / 3 - 1) * stride + i % 3 - 1)]);
        const uint32_t after_first = VH_MAX(first, next), after_second = VH_MAX(second, next);
        first = VH_MIN(first, next);
        second = VH_MIN(second, after_first);
        third = VH_MIN(third, after_second);
    }
    return vh_fma(0.45F, vh_bits_float(first),
                  vh_fma(0.3F, vh_bits_float(second), 0.25F * vh_bits_float(third)));
}

/* At one size of the pictures. */
VH_INLINE float ba_distance(float low_error, float detail_error, float masking)
{
    const float low = 1 + 0.505054525019F / vh_fma(3.87449418804F, masking, 0.20025578522F);
    const float detail = 1 + 2.5485944793F / vh_fma(0.451936922203F, masking, 0.829591754942F);
    const float sum = ba_add_square(ba_add_square(0, low_error, low), detail_error, detail);
    return __builtin_sqrtf(sum) * (float)(1 / (17.83 * 0.79079917404));
}

VH_INLINE float ba_blend_sizes(float whole, float halved)
{
    return vh_fma(0.5F, halved, 0.85F * whole);
}

/*
 * The 12th powers of distances span more than a float or an integer can hold. So the distances of
 * a tile are first divided by the power of two above its largest, and its sums of powers go to that
 * octave's totals as integers, in any order.
 */
enum { BA_TILE_COLUMNS = 64, BA_TILE_ROWS = 16, BA_NORMS = 3, BA_OCTAVES = 64 };
enum { BA_LOWEST_OCTAVE = -40, BA_FRACTION_BITS = 33 };

typedef struct BaSums {
    uint64_t powers[BA_OCTAVES][BA_NORMS]; /* the 3rd, 6th and 12th */
    uint32_t largest;                      /* a float's bits */
} BaSums;

VH_INLINE int ba_octave(uint32_t largest)
{
    return vh_clamp((int)(largest >> 23) - 126 - BA_LOWEST_OCTAVE, 0, BA_OCTAVES - 1);
}

/* Of four neighbours in a row. */
VH_INLINE void ba_add_powers(uint64_t sums[BA_NORMS], const float distances[4], int octave)
{
    const float scale = vh_bits_float((uint32_t)(127 - BA_LOWEST_OCTAVE - octave) << 23);
    float powers[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        /* Smaller cubes hardly count, and their powers would be denormal, which is slow. */
        const float scaled = distances[i] * scale, cube = scaled * scaled * scaled;
        powers[i] = cube < 0x1p-31F ? 0 : cube;
    }
#pragma unroll
    for (int norm = 0; norm < BA_NORMS; norm++) {
        const float sum = (powers[0] + powers[1]) + (powers[2] + powers[3]);
        sums[norm] += (int64_t)vh_fma(sum, (float)(1LL << BA_FRACTION_BITS), 0.5F);
#pragma unroll
        for (int i = 0; i < 4; i++)
            powers[i] *= powers[i];
    }
}

#endif
