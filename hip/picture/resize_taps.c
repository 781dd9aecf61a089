/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/resize_taps.h"

#include <math.h>
#include <stdlib.h>

#include "picture/resize.h"

enum { MOST_TAPS = 256 };

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

double vh_catmull_rom(double distance)
{
    const double t = fabs(distance);
    if (t >= 2)
        return 0;
    return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : ((2.5 - 0.5 * t) * t - 4) * t + 2;
}

static double weight_at(VhKernelKind kind, double distance)
{
    if (kind == VH_BICUBIC)
        return vh_catmull_rom(distance);
    if (kind == VH_LANCZOS)
        return fabs(distance) < 3 ? sinc(distance) * sinc(distance / 3) : 0;
    return fmax(1 - fabs(distance), 0);
}

typedef struct Filter {
    VhKernelKind kind;
    double narrowing; /* below 1 when it shrinks */
    int length;       /* before the edges fold it */
    int size;         /* of the source */
} Filter;

/* Of target sample i, whose `centre` counts from the source's edge. */
static void fill_row(const Filter *f, double centre, const VhTaps *taps, int i)
{
    const int begin = (int)ceil(centre - f->length / 2.0 - 0.5), count = VH_MIN(f->length, f->size);
    const int first = vh_clamp(begin, 0, f->size - count);
    double folded[MOST_TAPS] = {0}, total = 0, error = 0;
    for (int at = begin; at < begin + f->length; at++) {
        const double weight = weight_at(f->kind, (at + 0.5 - centre) * f->narrowing);
        folded[vh_clamp(vh_reflect(at, f->size) - first, 0, count - 1)] += weight;
        total += weight;
    }
    /* Each rounding error goes to the next weight, so that they add up to one. */
    for (int k = 0; k < count; k++) {
        const double wanted = folded[k] / total * (1 << VH_RESIZE_BITS) - error;
        const int16_t *pair = vh_resize_weights(taps->weights, taps->count, i, k & ~1);
        taps->weights[pair - taps->weights + k % 2] = (int16_t)lrint(wanted);
        error = rint(wanted) - wanted;
    }
    taps->first[i] = first;
}

int vh_resize_taps_make(VhTaps *taps, VhKernelKind kind, VhExtent from, VhExtent to)
{
    static const int lobes[] = {[VH_BILINEAR] = 1, [VH_BICUBIC] = 2, [VH_LANCZOS] = 3};
    const double scale = to.length / from.length, shift = from.start - to.start / scale;
    Filter filter = {kind, fmin(scale, 1), .size = from.size};
    filter.length = 2 * (int)ceil(lobes[kind] / filter.narrowing);
    *taps = (VhTaps){0};
    if (filter.length > MOST_TAPS)
        return -ERANGE;
    const int padded = VH_ALIGN_UP(to.size, VH_RESIZE_GROUP);
    taps->count = VH_ALIGN_UP(VH_MIN(filter.length, from.size), 2);
    taps->size = padded * (sizeof *taps->first + taps->count * sizeof *taps->weights);
    taps->first = calloc(1, taps->size);
    if (!taps->first)
        return -ENOMEM;
    taps->weights = (int16_t *)(taps->first + padded);
    for (int i = 0; i < padded; i++)
        fill_row(&filter, (VH_MIN(i, to.size - 1) + 0.5) / scale + shift, taps, i);
    return 0;
}
