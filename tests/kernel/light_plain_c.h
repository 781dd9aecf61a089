/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Colour for the plain C versions. The harness's clips are limited-range BT.709 with chroma at the
 * left.
 */
#ifndef TESTS_KERNEL_LIGHT_PLAIN_C_H
#define TESTS_KERNEL_LIGHT_PLAIN_C_H

#include <math.h>

#include "kernel/harness.h"

static inline double plain_c_catmull_rom(double t)
{
    t = fabs(t);
    return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : ((2.5 - 0.5 * t) * t - 4) * t + 2;
}

/* In steps of 8 bits from grey. */
static inline double plain_c_chroma(const VhGeometry *g, PlainPlane plane, int x, int y)
{
    const double across = g->chroma_shift_x ? x / 2.0 : x,
                 down = g->chroma_shift_y ? (y - 0.5) / 2 : y;
    const int columns = VH_DIV_UP(g->width[0], 1 << g->chroma_shift_x);
    const int rows = VH_DIV_UP(g->height[0], 1 << g->chroma_shift_y);
    double sum = 0;
    for (int row = (int)floor(down) - 1; row <= (int)floor(down) + 2; row++)
        for (int column = (int)floor(across) - 1; column <= (int)floor(across) + 2; column++)
            sum += plain_c_catmull_rom(down - row) * plain_c_catmull_rom(across - column) *
                   plane.data[vh_reflect(row, rows) * plane.stride + vh_reflect(column, columns)];
    return ldexp(sum, 8 - g->depth) - 128;
}

/* R'G'B' from 0 to 1. Its light is that to the power of 2.4. */
static inline void plain_c_signal(const VhGeometry *g, const PlainPlane planes[3], int x, int y,
                                  double rgb[3])
{
    const double luma = (ldexp(planes[0].data[y * planes[0].stride + x], 8 - g->depth) - 16) / 219;
    const double cb = g->n_planes > 1 ? plain_c_chroma(g, planes[1], x, y) / 224 : 0;
    const double cr = g->n_planes > 1 ? plain_c_chroma(g, planes[2], x, y) / 224 : 0;
    rgb[0] = luma + 2 * (1 - 0.2126) * cr;
    rgb[2] = luma + 2 * (1 - 0.0722) * cb;
    rgb[1] = (luma - 0.2126 * rgb[0] - 0.0722 * rgb[2]) / (1 - 0.2126 - 0.0722);
    for (int c = 0; c < 3; c++)
        rgb[c] = fmin(fmax(rgb[c], 0), 1);
}

#endif
