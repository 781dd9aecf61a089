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

/* `centre` counts from the source's edge. Returns the first sample that it reads. */
static int fill_row(const Filter *f, double centre, int16_t *weights)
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
        weights[k] = (int16_t)lrint(wanted);
        error = weights[k] - wanted;
    }
    return first;
}

int vh_resize_taps_make(VhTaps *taps, VhKernelKind kind, VhExtent from, VhExtent to, int step)
{
    static const int lobes[] = {[VH_BILINEAR] = 1, [VH_BICUBIC] = 2, [VH_LANCZOS] = 3};
    const double scale = to.length / from.length, shift = from.start - to.start / scale;
    Filter filter = {kind, fmin(scale, 1), .size = from.size};
    filter.length = 2 * (int)ceil(lobes[kind] / filter.narrowing);
    *taps = (VhTaps){0};
    if (filter.length > MOST_TAPS)
        return -ERANGE;
    if (vh_taps_allocate(taps, to.size, VH_ALIGN_UP(VH_MIN(filter.length, from.size), step)) < 0)
        return -ENOMEM;
    for (int i = 0; i < VH_ALIGN_UP(to.size, VH_TAPS_GROUP); i++)
        taps->first[i] = fill_row(&filter, (VH_MIN(i, to.size - 1) + 0.5) / scale + shift,
                                  taps->weights + (ptrdiff_t)i * taps->count);
    return 0;
}
