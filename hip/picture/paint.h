/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a map's layers to its pixels: what the CPU loop and the kernel share. */
#ifndef VH_PICTURE_PAINT_H
#define VH_PICTURE_PAINT_H

#include "picture/map.h"

enum { VH_PAINT_THREADS_X = 32, VH_PAINT_THREADS_Y = 4 };

typedef struct VhPaintArgs {
    const VhMapRecipe *recipe;
    const float *terms;
    VhPlane luma; /* of the distorted picture; has the map's size */
    int depth;
    uint8_t *planes[3];
    int pitch, chroma_pitch;
    bool floats, colours, overlay;
} VhPaintArgs;

/* Wraps round to a huge number before the first cell. */
VH_INLINE uint32_t vh_cell_of(int pixel, uint32_t step, int first)
{
    return (uint32_t)((uint64_t)(uint32_t)pixel * step >> VH_STEP_BITS) - (uint32_t)first;
}

VH_INLINE float vh_map_value(const VhMapRecipe *recipe, float sum)
{
    return recipe->fourth_root ? __builtin_sqrtf(__builtin_sqrtf(sum)) : sum;
}

/* From 0 to 255. */
VH_INLINE int vh_map_level(const VhMapRecipe *recipe, float value)
{
    const float share = value > 0 ? VH_MIN(value / recipe->brightest, 1.0F) : 0;
    const float halves = 2 * 255 * (recipe->root_scale ? __builtin_sqrtf(share) : share);
    return ((int)halves + 1) / 2;
}

typedef struct VhYuv {
    int y, u, v;
} VhYuv;

/* `share` is in 256ths of the second. */
VH_INLINE VhYuv vh_mix_yuv(VhYuv a, VhYuv b, int share)
{
    const VhYuv mixed = {(a.y * (256 - share) + b.y * share + 128) >> 8,
                         (a.u * (256 - share) + b.u * share + 128) >> 8,
                         (a.v * (256 - share) + b.v * share + 128) >> 8};
    return mixed;
}

/*
 * CIE lightness rises in equal steps from 0 to 97, while the hue turns from blue through red to
 * yellow. So lightness alone gives the order, to eyes of any kind and in print.
 */
VH_INLINE VhYuv vh_heat(int level)
{
    VH_TABLE VhYuv stops[] = {
        {16, 128, 128}, {28, 151, 132}, {35, 159, 142}, {42, 162, 151}, {50, 162, 161},
        {59, 159, 172}, {69, 152, 181}, {81, 143, 189}, {94, 130, 194}, {110, 116, 195},
        {126, 99, 194}, {144, 86, 186}, {162, 82, 175}, {179, 81, 164}, {195, 84, 153},
        {211, 88, 143}, {227, 97, 133},
    };
    return vh_mix_yuv(stops[level / 16], stops[level / 16 + 1], level % 16 * 16);
}

/* Pixel (x, y) must be in the picture. */
VH_INLINE VhYuv vh_map_colour(const VhPaintArgs *args, int level, int x, int y)
{
    if (!args->overlay)
        return vh_heat(level);
    const bool wide = args->depth > 8;
    const int luma = vh_sample(vh_row(args->luma, y, wide), x, wide) >> (args->depth - 8);
    const VhYuv dimmed = {16 + VH_MAX(luma - 16, 0) * 3 / 8, 128, 128};
    return vh_mix_yuv(dimmed, vh_heat(level), VH_MIN(2 * level, 256));
}

/* Of a square's four samples. */
VH_INLINE uint8_t vh_mean_chroma(int sum)
{
    return (uint8_t)((sum + 2) >> 2);
}

#endif
