/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/curves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_rate(const void *a, const void *b)
{
    const VhPoint *p = a, *q = b;
    if (p->rate != q->rate)
        return p->rate > q->rate ? 1 : -1;
    return (p->quality < q->quality) - (p->quality > q->quality);
}

static bool share_curve(const VhEncode *a, const VhEncode *b)
{
    return !strcmp(a->reference, b->reference) && !strcmp(a->group, b->group);
}

int vh_first_of_curve(const VhEncode *encodes, int place)
{
    int first = 0;
    while (!share_curve(&encodes[first], &encodes[place]))
        first++;
    return first;
}

int vh_gather_curve(const VhEncode *encodes, int count, int first, VhPoint *points)
{
    int n_points = 0;
    for (int i = first; i < count; i++)
        if (encodes[i].rate > 0 && isfinite(encodes[i].quality) &&
            share_curve(&encodes[first], &encodes[i]))
            points[n_points++] = (VhPoint){encodes[i].rate, encodes[i].quality, i};
    qsort(points, n_points, sizeof *points, by_rate);
    return n_points;
}

static bool lies_below(VhPoint before, VhPoint point, VhPoint after)
{
    return (point.quality - before.quality) * (after.rate - before.rate) <
           (after.quality - before.quality) * (point.rate - before.rate);
}

int vh_keep_hull(VhPoint *points, int count)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (kept && points[i].quality <= points[kept - 1].quality)
            continue;
        while (kept > 1 && lies_below(points[kept - 2], points[kept - 1], points[i]))
            kept--;
        points[kept++] = points[i];
    }
    return kept;
}

int vh_drop_saturated(VhPoint *points, int count)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const bool is_saturated = kept && points[kept - 1].quality >= 99.5;
        if (is_saturated && points[i].quality < points[kept - 1].quality)
            break;
        if (!is_saturated || points[i].quality > points[kept - 1].quality)
            points[kept++] = points[i];
    }
    return kept;
}

bool vh_curve_rises(const VhPoint *points, int count)
{
    for (int i = 1; i < count; i++)
        if (!(points[i].rate > points[i - 1].rate && points[i].quality > points[i - 1].quality))
            return false;
    return true;
}

/* Of the piece from a point to the next. */
static double width_of(const VhPoint *p)
{
    return p[1].quality - p->quality;
}

static double secant_of(const VhPoint *p)
{
    return log(p[1].rate / p->rate) / width_of(p);
}

/* Fritsch and Butland's weighted harmonic mean. At an end, a parabola's slope if that rises. */
static double slope_at(const VhPoint *points, int count, int i)
{
    if (count == 2)
        return secant_of(points);
    if (i > 0 && i < count - 1) {
        const double before = width_of(points + i - 1), after = width_of(points + i);
        return 3 * (before + after) /
               ((2 * after + before) / secant_of(points + i - 1) +
                (after + 2 * before) / secant_of(points + i));
    }
    const VhPoint *outer = i ? points + i - 1 : points, *inner = i ? outer - 1 : outer + 1;
    const double share = width_of(outer) / (width_of(outer) + width_of(inner));
    return fmax(secant_of(outer) + share * (secant_of(outer) - secant_of(inner)), 0);
}

/* Of the logarithm of the rate, from the first point up to a quality. */
static double area_up_to(const VhPoint *points, int count, double quality)
{
    double area = 0;
    for (int i = 0; i + 1 < count && points[i].quality < quality; i++) {
        const double width = width_of(points + i), secant = secant_of(points + i);
        const double start = slope_at(points, count, i), end = slope_at(points, count, i + 1);
        const double square = (3 * secant - 2 * start - end) / width;
        const double cube = (start + end - 2 * secant) / (width * width);
        const double x = fmin(quality - points[i].quality, width);
        area += x * (log(points[i].rate) + x * (start / 2 + x * (square / 3 + x * cube / 4)));
    }
    return area;
}

double vh_bd_rate(const VhPoint *anchor, int n_anchor, const VhPoint *test, int n_test)
{
    const double low = fmax(anchor->quality, test->quality);
    const double high = fmin(anchor[n_anchor - 1].quality, test[n_test - 1].quality);
    if (!(high > low))
        return NAN;
    const double gap = area_up_to(test, n_test, high) - area_up_to(test, n_test, low) -
                       (area_up_to(anchor, n_anchor, high) - area_up_to(anchor, n_anchor, low));
    return 100 * expm1(gap / (high - low));
}
