/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From an input's samples to R'G'B' between 0 and 1: what the CPU loop and the kernels share.
 * Chroma is brought to each pixel by Catmull-Rom, down and then across, and mirrored at the edges.
 */
#ifndef VH_PICTURE_SIGNAL_H
#define VH_PICTURE_SIGNAL_H

#include "compute/colour.h"
#include "compute/powers.h"

typedef struct VhRgb {
    float r, g, b;
} VhRgb;

/* The weights of the chroma samples from 2 before a pixel's own to 2 after it. */
enum { VH_CHROMA_TAPS = 5 };
typedef struct VhChromaWeights {
    float even[VH_CHROMA_TAPS], odd[VH_CHROMA_TAPS];
} VhChromaWeights;

/* What a step of Cb or Cr adds to R', G' and B'. */
typedef struct VhChromaGains {
    float red_cr, green_cb, green_cr, blue_cb;
} VhChromaGains;

VH_INLINE VhRgb vh_add_chroma(const VhChromaGains *gains, float luma, float cb, float cr)
{
    const VhRgb rgb = {
        vh_fma(cr, gains->red_cr, luma),
        vh_fma(cb, gains->green_cb, vh_fma(cr, gains->green_cr, luma)),
        vh_fma(cb, gains->blue_cb, luma),
    };
    return rgb;
}

typedef struct VhSignal {
    VhPlane planes[3]; /* Y, Cb and Cr, or R, G and B. Odd chroma sizes round up. */
    bool wide, is_rgb, is_gray, halved_across, halved_down;
    int black, grey;
    float luma_unit;
    VhChromaGains gains;
    VhChromaWeights across, down;
    /* RGB only. Unless its data is NULL, the picture lies on a gray of that level. */
    VhPlane alpha;
    int opaque;
    float alpha_unit, background;
} VhSignal;

VH_INLINE float vh_unit_range(float value)
{
    return VH_MIN(VH_MAX(value, 0.0F), 1.0F);
}

VH_INLINE float vh_signal_level(const VhSignal *s, int sample)
{
    return (float)(sample - s->black) * s->luma_unit;
}

/* An opaque pixel keeps its bits. */
VH_INLINE float vh_on_background(const VhSignal *s, float level, int alpha)
{
    const float share = alpha >= s->opaque ? 1 : (float)alpha * s->alpha_unit;
    return share * level + (1 - share) * s->background;
}

/* Cb and Cr count from grey, in steps of the samples. */
VH_INLINE VhRgb vh_signal_of_yuv(const VhSignal *s, int sample, float cb, float cr)
{
    const VhRgb sum = vh_add_chroma(&s->gains, vh_signal_level(s, sample), cb, cr);
    const VhRgb rgb = {vh_unit_range(sum.r), vh_unit_range(sum.g), vh_unit_range(sum.b)};
    return rgb;
}

/* Of each row's five weights, the first or the last is 0. These are the other four. */
typedef struct VhChromaRows {
    int row[4];
    float weight[4];
} VhChromaRows;

VH_INLINE VhChromaRows vh_chroma_rows(const VhSignal *s, int y)
{
    const bool odd = y & 1, early = (odd ? s->down.odd[0] : s->down.even[0]) != 0;
    VhChromaRows rows;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        const float from_first = odd ? s->down.odd[k] : s->down.even[k];
        const float from_second = odd ? s->down.odd[k + 1] : s->down.even[k + 1];
        rows.weight[k] = early ? from_first : from_second;
        rows.row[k] = vh_reflect((y >> s->halved_down) + k - 1 - early, s->planes[1].height);
    }
    return rows;
}

VH_INLINE float vh_chroma_down(const VhSignal *s, VhPlane plane, const VhChromaRows *rows, int x,
                               bool wide)
{
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 4; k++)
        sum = vh_fma((float)(vh_sample(vh_row(plane, rows->row[k], wide), x, wide) - s->grey),
                     rows->weight[k], sum);
    return sum;
}

VH_INLINE float vh_chroma_across(const float *weights, const float *five)
{
    float sum = 0;
#pragma unroll
    for (int k = 0; k < VH_CHROMA_TAPS; k++)
        sum = vh_fma(five[k], weights[k], sum);
    return sum;
}

/* Away from the edges, the columns from `first` on share their rows' addresses. */
VH_INLINE void vh_chroma_columns(const VhSignal *s, VhPlane plane, const VhChromaRows *rows,
                                 int first, bool wide, float tall[VH_CHROMA_TAPS + 1])
{
    if (first >= 0 && first + VH_CHROMA_TAPS < plane.width) {
        plane.data = (const uint8_t *)plane.data + (ptrdiff_t)first * (wide ? 2 : 1);
#pragma unroll
        for (int i = 0; i <= VH_CHROMA_TAPS; i++)
            tall[i] = vh_chroma_down(s, plane, rows, i, wide);
        return;
    }
#pragma unroll
    for (int i = 0; i <= VH_CHROMA_TAPS; i++)
        tall[i] = vh_chroma_down(s, plane, rows, vh_reflect(first + i, plane.width), wide);
}

/* For kernels: the pixels from x, a multiple of 4, to x + 3. Those past the row's end are garbage.
 */
VH_INLINE void vh_signal_quad(const VhSignal *s, int x, int y, bool wide, VhRgb pixels[4])
{
    float chroma[2][4] = {{0}};
    if (!s->is_rgb && !s->is_gray) {
        const VhChromaRows rows = vh_chroma_rows(s, y);
#pragma unroll
        for (int p = 0; p < 2; p++) {
            float tall[VH_CHROMA_TAPS + 1];
            vh_chroma_columns(s, s->planes[1 + p], &rows, s->halved_across ? x / 2 - 2 : x, wide,
                              tall);
#pragma unroll
            for (int i = 0; i < 4; i++)
                chroma[p][i] =
                    s->halved_across
                        ? vh_chroma_across(i % 2 ? s->across.odd : s->across.even, tall + i / 2)
                        : tall[i];
        }
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        pixels[i] = vh_signal_of_yuv(s, vh_sample(vh_row(s->planes[0], y, wide), x + i, wide),
                                     chroma[0][i], chroma[1][i]);
        if (s->is_rgb) {
            pixels[i].g = vh_unit_range(
                vh_signal_level(s, vh_sample(vh_row(s->planes[1], y, wide), x + i, wide)));
            pixels[i].b = vh_unit_range(
                vh_signal_level(s, vh_sample(vh_row(s->planes[2], y, wide), x + i, wide)));
        }
    }
    if (!s->alpha.data)
        return;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const int alpha = vh_sample(vh_row(s->alpha, y, wide), x + i, wide);
        pixels[i].r = vh_on_background(s, pixels[i].r, alpha);
        pixels[i].g = vh_on_background(s, pixels[i].g, alpha);
        pixels[i].b = vh_on_background(s, pixels[i].b, alpha);
    }
}

#endif
