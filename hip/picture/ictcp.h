/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From Y'CbCr to ICtCp at 4:4:4 and 16 bits: what the CPU loop and the kernel share. The curves are
 * tables with the steps of zimg's AVX2 code, since that rounding shows in the HDR models' scores.
 */
#ifndef VH_PICTURE_ICTCP_H
#define VH_PICTURE_ICTCP_H

#include "picture/curves.h"

/* R'G'B' of 1 is this many steps, and the table goes on to 1.5. The other has every half float. */
enum { VH_SIGNAL_STEPS = 1 << 15, VH_LAST_SIGNAL = 3 << 14, VH_LAST_HALF = 0x7bff };

typedef struct VhIctcpTables {
    float light[VH_LAST_SIGNAL + 1]; /* in units of 100 cd/m2, but for HLG the scene's */
    float pq[VH_LAST_HALF + 1];      /* of light in those units */
} VhIctcpTables;

typedef struct VhIctcpPass {
    VhPlane luma, chroma[2]; /* gray has no chroma data */
    uint16_t *to[3];
    int stride;
    const VhIctcpTables *tables;
    bool wide, halved_across, halved_down, is_hlg;
    int black, grey;
    /* In steps of the table: for a step of luma, and for an eighth of a step of chroma. */
    float luma_gain;
    VhChromaGains gains;
    VhRgbMatrix to_lms;
} VhIctcpPass;

/* Chroma is bilinear and sited left, so a row takes 3/4 of its own and 1/4 of the next nearest. */
VH_INLINE int vh_farther_chroma_row(const VhIctcpPass *pass, int y)
{
    const int row = (y >> 1) + (y & 1 ? 1 : -1);
    return pass->halved_down ? vh_clamp(row, 0, pass->chroma[0].height - 1) : y;
}

/* In quarters of a step. A pixel's chroma is the sum of two such. */
VH_INLINE int vh_chroma_between(const VhIctcpPass *pass, int nearer, int farther)
{
    return 3 * nearer + farther - 4 * pass->grey;
}

VH_INLINE VhRgb vh_ictcp_signal(const VhIctcpPass *pass, int luma, int cb, int cr)
{
    return vh_add_chroma(&pass->gains, (float)(luma - pass->black) * pass->luma_gain, (float)cb,
                         (float)cr);
}

/* The nearest whole number from 0 to `most`, which the sum holds in its low bits. */
VH_INLINE int vh_nearest_step(float value, int most)
{
    const int32_t whole = (int32_t)(vh_float_bits(value + 0x1.8p23F) - vh_float_bits(0x1.8p23F));
    return vh_clamp(whole, 0, most);
}

/* The bits of the nearest half float from 0 on. Adding 2^13 times its power of two rounds it. */
VH_INLINE int vh_nearest_half(float value)
{
    const int32_t least_normal = (int32_t)vh_float_bits(0x1p-14F);
    const int32_t bits = vh_clamp((int32_t)vh_float_bits(value), 0, (int32_t)vh_float_bits(65504));
    const int32_t power = VH_MAX(bits & 0x7f800000, least_normal), rounder = power + (13 << 23);
    const float sum = vh_bits_float((uint32_t)bits) + vh_bits_float((uint32_t)rounder);
    return (int32_t)vh_float_bits(sum) - rounder + ((power - least_normal) >> 13);
}

/* I, Ct or Cp in limited range, by BT.2100's weights. `lms` has been through PQ. */
VH_INLINE uint16_t vh_ictcp_sample(VhRgb lms, int plane)
{
    const float unit = (plane ? 224 : 219) / 16.0F;
    const float of_l = plane == 0 ? 2048 : (plane == 1 ? 6610 : 17933);
    const float of_m = plane == 0 ? 2048 : (plane == 1 ? -13613 : -17390);
    /* Chroma's weights add up to 0, so gray is exactly neutral. */
    const float sum = plane ? vh_fma(lms.r - lms.b, of_l * unit, (lms.g - lms.b) * (of_m * unit))
                            : (lms.r + lms.g) * (of_l * unit);
    return (uint16_t)vh_nearest_step(sum + (plane ? 128 << 8 : 16 << 8), UINT16_MAX);
}

/* The block of each kernel. A thread of ICtCp's makes four pixels. */
enum { VH_CONVERT_THREADS_X = 64, VH_CONVERT_THREADS_Y = 4 };

#endif
